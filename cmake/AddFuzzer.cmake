# tiebreak_add_fuzzer, for an installed tiebreak and for one that is built as part of a project.
include_guard(GLOBAL)

# Sets <variable> to one of clang's runtime libraries. It is false if the compiler has none.
function(tiebreak_find_clang_runtime variable name suffix)
  set(found "")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --print-resource-dir
                    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(cpu ${CMAKE_SYSTEM_PROCESSOR})
    file(GLOB found "${resources}/lib/linux/libclang_rt.${name}-${cpu}${suffix}"
                    "${resources}/lib/${cpu}-*/libclang_rt.${name}${suffix}")
  endif()
  list(POP_FRONT found first)
  set(${variable} "${first}" PARENT_SCOPE)
endfunction()

# tiebreak_add_fuzzer(<name> [LIBFUZZER] [KNOWN <file>] <source>...); docs/cpp.md has the rest.
function(tiebreak_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg LIBFUZZER KNOWN "")
  if(NOT LIB_FUZZING_ENGINE)
    set(LIB_FUZZING_ENGINE "$ENV{LIB_FUZZING_ENGINE}")
  endif()
  if(arg_LIBFUZZER OR LIB_FUZZING_ENGINE)
    _tiebreak_add_program(${name} "${arg_KNOWN}" ${arg_UNPARSED_ARGUMENTS})
  elseif(arg_KNOWN)
    message(FATAL_ERROR "tiebreak_add_fuzzer: KNOWN goes with LIBFUZZER; a launcher takes --known")
  else()
    _tiebreak_add_plugin(${name} ${arg_UNPARSED_ARGUMENTS})
  endif()
endfunction()

# A program with libFuzzer's interface. The install component "fuzzers" has all that it needs,
# but not the .npy files of a known case. Seeds go in <name>_seeds, beside the program.
function(_tiebreak_add_program name known)
  set(entry "${CMAKE_CURRENT_BINARY_DIR}/tiebreak_fuzzer.cc")
  file(CONFIGURE OUTPUT "${entry}" CONTENT "#include <tiebreak/fuzzer.h>\n")
  add_executable(${name} "${entry}" ${ARGN})
  target_link_libraries(${name} PRIVATE tiebreak::check)
  tiebreak_find_clang_runtime(libfuzzer fuzzer .a)
  if(LIB_FUZZING_ENGINE)
    # Whoever names the engine has put the sanitizers in CXXFLAGS.
    separate_arguments(engine UNIX_COMMAND "${LIB_FUZZING_ENGINE}")
    target_link_libraries(${name} PRIVATE ${engine})
  elseif(libfuzzer)
    set(sanitizers -fsanitize=fuzzer,address,undefined)
    if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=" OR CMAKE_CROSSCOMPILING)
      set(sanitizers -fsanitize=fuzzer)
    endif()
    target_compile_options(${name} PRIVATE -g ${sanitizers} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE ${sanitizers})
  else()
    message(WARNING "This compiler has no libFuzzer, so ${name} only replays the inputs that it is given")
    target_compile_definitions(${name} PRIVATE TIEBREAK_NO_ENGINE)
  endif()

  set(beside "$<TARGET_FILE:${name}>")
  file(GENERATE OUTPUT "${beside}.options" CONTENT "[libfuzzer]\nmax_len = 333\nlen_control = 0\n")
  set(files "${beside}.options")
  if(known)
    cmake_path(ABSOLUTE_PATH known)
    add_custom_command(TARGET ${name} POST_BUILD VERBATIM
                       COMMAND "${CMAKE_COMMAND}" -E copy "${known}" "${beside}.known.json")
    set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS "${known}")
    list(APPEND files "${beside}.known.json")
  endif()
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_custom_command(TARGET ${name} POST_BUILD VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E rm -rf "${beside}_seeds"
      COMMAND "${CMAKE_COMMAND}" -E env "TIEBREAK_WRITE_SEEDS=${beside}_seeds"
              ${CMAKE_CROSSCOMPILING_EMULATOR} "${beside}"
      COMMAND "${CMAKE_COMMAND}" -E chdir "${beside}_seeds"
              "${CMAKE_COMMAND}" -E tar cf "${beside}_seed_corpus.zip" --format=zip .)
    list(APPEND files "${beside}_seed_corpus.zip")
  endif()

  set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  get_target_property(type tiebreak::check TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    list(APPEND files "$<TARGET_FILE:tiebreak::check>")
  endif()
  install(TARGETS ${name} RUNTIME DESTINATION . COMPONENT fuzzers EXCLUDE_FROM_ALL)
  install(FILES ${files} DESTINATION . COMPONENT fuzzers EXCLUDE_FROM_ALL)
endfunction()

# The plug-in <name>.so and a launcher, <name>, that gives it to the command.
function(_tiebreak_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE tiebreak::plugin)
  set_target_properties(${name} PROPERTIES PREFIX "")
  if(TARGET tiebreak)
    tiebreak_require_cli11()
    add_dependencies(${name} tiebreak)
  endif()
  set(asan "")
  if(NOT CMAKE_CROSSCOMPILING)
    tiebreak_find_clang_runtime(asan asan .so)
  endif()
  if(asan)
    target_compile_options(${name} PRIVATE -g -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=address,undefined -shared-libasan)
    get_target_property(guided tiebreak::command TIEBREAK_GUIDED)
    if(guided)
      target_compile_options(${name} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    endif()
  endif()

  set(command "$<TARGET_FILE:tiebreak::command>")
  get_target_property(imported tiebreak::command IMPORTED)
  if(imported)
    get_target_property(command tiebreak::command IMPORTED_LOCATION)
  endif()
  if(CMAKE_CROSSCOMPILING)
    list(PREPEND command ${CMAKE_CROSSCOMPILING_EMULATOR})
  endif()
  string(REPLACE "'" "'\\''" command "${command}")
  list(JOIN command "' '" command)
  string(REPLACE "'" "'\\''" asan "${asan}")
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launcher.in" launcher)
  string(CONFIGURE "${launcher}" launcher @ONLY)
  file(GENERATE OUTPUT "$<TARGET_FILE_DIR:${name}>/${name}" CONTENT "${launcher}"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                        WORLD_EXECUTE)
endfunction()
