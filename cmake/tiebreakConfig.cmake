# find_package(tiebreak) gives tiebreak::plugin (the headers) and tiebreak_add_fuzzer.
# find_package(tiebreak COMPONENTS kernels) also gives tiebreak::kernels, which needs Highway.
get_filename_component(tiebreak_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET tiebreak::plugin)
  add_library(tiebreak::plugin INTERFACE IMPORTED)
  set_target_properties(tiebreak::plugin PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${tiebreak_prefix}/include" INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()

if("kernels" IN_LIST tiebreak_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(hwy 1.4)
  find_dependency(Threads)
  include("${CMAKE_CURRENT_LIST_DIR}/kernels.cmake")
endif()

# tiebreak_add_fuzzer(<name> <source>...) builds the plug-in <name>.so and a launcher, <name>, that
# fuzzes it. Under clang the sources get coverage guidance, ASan and UBSan.
function(tiebreak_add_fuzzer name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE tiebreak::plugin)
  set_target_properties(${name} PROPERTIES PREFIX "")
  set(asan "")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(${name} PRIVATE -g -fsanitize=address,undefined -fno-sanitize-recover=all
                                           -fsanitize-coverage=inline-8bit-counters,pc-table)
    target_link_options(${name} PRIVATE -fsanitize=address,undefined -shared-libasan)
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --print-resource-dir
                    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(cpu ${CMAKE_SYSTEM_PROCESSOR})
    file(GLOB asan "${resources}/lib/linux/libclang_rt.asan-${cpu}.so"
                   "${resources}/lib/${cpu}-*/libclang_rt.asan.so")
    if(NOT asan)
      message(FATAL_ERROR "tiebreak_add_fuzzer: clang's shared ASan library is not in ${resources}")
    endif()
    list(GET asan 0 asan)
  endif()
  get_filename_component(command "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin/tiebreak" ABSOLUTE)
  string(REPLACE "'" "'\\''" command "${command}")
  string(REPLACE "'" "'\\''" asan "${asan}")
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launcher.in" launcher)
  string(CONFIGURE "${launcher}" launcher @ONLY)
  file(GENERATE OUTPUT "$<TARGET_FILE_DIR:${name}>/${name}" CONTENT "${launcher}"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                        WORLD_EXECUTE)
endfunction()
