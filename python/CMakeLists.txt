if(SKBUILD)
  return()
endif()
# The package as the wheel lays it out, for tests: put this build folder on PYTHONPATH.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" tiebreak/*.py)
file(REMOVE_RECURSE "${CMAKE_CURRENT_BINARY_DIR}/tiebreak")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/tiebreak")
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${CMAKE_CURRENT_BINARY_DIR}/${module}" SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/tiebreak/share/doc/tiebreak")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/examples"
  "${CMAKE_CURRENT_BINARY_DIR}/tiebreak/share/doc/tiebreak/examples" SYMBOLIC)
file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${CMAKE_CURRENT_BINARY_DIR}/tiebreak/bin" SYMBOLIC)
