tiebreak_library(targets host/guarded_pages.cc host/kernel_target.cc host/linux.cc host/rows.cc
                 host/stager.cc FOLDERS domain USES tiebreak_core ${CMAKE_DL_LIBS})
if(NOT TIEBREAK_PARTS MATCHES "all|check")
  return()
endif()

tiebreak_library(outside_targets
  host/child.cc host/child_target.cc host/declared_limits.cc host/isolate.cc host/output.cc
  host/plugin_call.cc host/plugin_domain.cc host/plugin_target.cc host/remote.cc host/replies.cc
  host/shared_memory.cc
  USES tiebreak_targets tiebreak_files)

tiebreak_library(python_targets host/shared_pages.cc FOLDERS python USES tiebreak_outside_targets)
file(GLOB python_files CONFIGURE_DEPENDS python/bootstrap.py python/adapters/*.py)
file(GLOB package_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/tiebreak/*.py")
tiebreak_embed(tiebreak_python_targets PythonFiles ${python_files})
tiebreak_embed(tiebreak_python_targets PackageFiles ${package_files})

if(TIEBREAK_PARTS STREQUAL "all")
  add_subdirectory(mutants)
endif()
