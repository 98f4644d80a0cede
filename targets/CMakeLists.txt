tiebreak_library(targets guarded_memory.cc kernel_target.cc rows.cc target.cc USES tiebreak_core)
if(NOT TIEBREAK_PARTS STREQUAL "all")
  return()
endif()

tiebreak_library(outside_targets
  plugin_target.cc process.cc remote_target.cc python/adapter_target.cc python/interpreter.cc
  USES tiebreak_targets tiebreak_files ${CMAKE_DL_LIBS})
file(GLOB python_files CONFIGURE_DEPENDS python/*.py python/adapters/*.py)
list(FILTER python_files EXCLUDE REGEX "_test\\.py$")
tiebreak_embed(tiebreak_outside_targets PythonFiles ${python_files})

add_subdirectory(mutants)
