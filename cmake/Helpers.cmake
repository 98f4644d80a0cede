# tiebreak_library(<name> <source>... [USES <library>...]) defines tiebreak_<name>.
function(tiebreak_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  add_library(tiebreak_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(tiebreak_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                                     "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(tiebreak_${name} PUBLIC ${arg_USES})
endfunction()

# Compiles text files into <library>, as `std::span<const EmbeddedFile> <function>()`.
function(tiebreak_embed library function)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path STEM LAST_ONLY stem)
    file(READ "${path}" text)
    string(APPEND entries "    {\"${stem}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  configure_file("${PROJECT_SOURCE_DIR}/cmake/embedded.cc.in" "${function}.cc" @ONLY)
  target_sources(${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${function}.cc")
endfunction()
