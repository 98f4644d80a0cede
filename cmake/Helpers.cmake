file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cc" CONTENT "")
add_library(tiebreak_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cc")
target_link_libraries(tiebreak_precompiled PRIVATE nlohmann_json::nlohmann_json)
target_precompile_headers(tiebreak_precompiled PRIVATE "${CMAKE_CURRENT_LIST_DIR}/precompiled.h")

# tiebreak_library(<name> <source>... [USES <library>...]) defines tiebreak_<name>.
function(tiebreak_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  add_library(tiebreak_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(tiebreak_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                                     "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(tiebreak_${name} PUBLIC ${arg_USES})
  target_precompile_headers(tiebreak_${name} REUSE_FROM tiebreak_precompiled)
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
