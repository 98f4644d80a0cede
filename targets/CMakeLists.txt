tiebreak_library(targets target.cc host/guarded_memory.cc host/kernel_target.cc host/rows.cc
                 USES tiebreak_core)
if(NOT TIEBREAK_PARTS STREQUAL "all")
  return()
endif()

tiebreak_library(outside_targets
  host/child.cc host/output.cc host/plugin_target.cc host/remote_target.cc host/shared_memory.cc
  FOLDERS python
  USES tiebreak_targets tiebreak_files ${CMAKE_DL_LIBS})
file(GLOB python_files CONFIGURE_DEPENDS python/*.py python/adapters/*.py)
list(FILTER python_files EXCLUDE REGEX "_test\\.py$")
tiebreak_embed(tiebreak_outside_targets PythonFiles ${python_files})

add_subdirectory(mutants)
