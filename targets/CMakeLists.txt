tiebreak_library(targets host/guarded_pages.cc host/kernel_target.cc host/rows.cc host/stager.cc
                 FOLDERS domain USES tiebreak_core)
if(NOT TIEBREAK_PARTS STREQUAL "all")
  return()
endif()

tiebreak_library(outside_targets
  host/activity.cc host/child.cc host/child_target.cc host/declared_limits.cc host/isolate.cc
  host/output.cc host/plugin_target.cc host/replies.cc host/shared_memory.cc host/shared_pages.cc
  FOLDERS python
  USES tiebreak_targets tiebreak_files ${CMAKE_DL_LIBS})
file(GLOB python_files CONFIGURE_DEPENDS python/bootstrap.py python/adapters/*.py)
file(GLOB package_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/tiebreak/*.py")
tiebreak_embed(tiebreak_outside_targets PythonFiles ${python_files})
tiebreak_embed(tiebreak_outside_targets PackageFiles ${package_files})

add_subdirectory(mutants)
