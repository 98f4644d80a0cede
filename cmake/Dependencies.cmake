# The libraries that tiebreak uses. Each is taken from the machine, or else downloaded.
include(FetchContent)

# tiebreak_header_library(<name> <header> <url> <sha256>) defines tiebreak_<name>. The host's copy
# serves any target, so only the library's own folder goes on the include path.
function(tiebreak_header_library name header url sha256)
  set(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..")
  find_path(TIEBREAK_${name}_HEADERS "${header}" NO_CMAKE_FIND_ROOT_PATH
            HINTS "${root}/bundled" PATHS "${root}/.pixi/envs/default/include" /usr/include)
  set(headers "${TIEBREAK_${name}_HEADERS}")
  if(NOT headers)
    message(STATUS "tiebreak: ${header} is not installed, so it is downloaded")
    FetchContent_Declare(tiebreak_${name} URL "${url}" URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(tiebreak_${name})
    set(headers "${tiebreak_${name}_SOURCE_DIR}/include")
  endif()
  cmake_path(GET header PARENT_PATH folder)
  set(linked "${tiebreak_BINARY_DIR}/headers")
  file(MAKE_DIRECTORY "${linked}")
  file(CREATE_LINK "${headers}/${folder}" "${linked}/${folder}" SYMBOLIC)
  add_library(tiebreak_${name} INTERFACE)
  target_include_directories(tiebreak_${name} SYSTEM INTERFACE "${linked}")
endfunction()

function(tiebreak_require_json)
  tiebreak_header_library(json nlohmann/json.hpp https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
                          4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
endfunction()

function(tiebreak_require_cli11)
  if(NOT TARGET tiebreak_cli11)
    tiebreak_header_library(cli11 CLI/CLI.hpp https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
                            46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
    target_link_libraries(tiebreak PRIVATE tiebreak_cli11)
  endif()
endfunction()

# tiebreak_compiled_library(<package> <version> <url> <sha256>); a download is built here.
function(tiebreak_compiled_library package version url sha256)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
  foreach(option IN ITEMS HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL HWY_ENABLE_TESTS)
    set(${option} OFF CACHE BOOL "")
  endforeach()
  FetchContent_Declare(${package} URL "${url}" URL_HASH SHA256=${sha256} SYSTEM
                       FIND_PACKAGE_ARGS ${version} GLOBAL)
  FetchContent_MakeAvailable(${package})
  string(TOLOWER ${package} name)
  if(${name}_SOURCE_DIR)
    set_property(DIRECTORY "${${name}_SOURCE_DIR}" PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

function(tiebreak_require_highway)
  tiebreak_compiled_library(hwy 1.4 https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
                            e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
  foreach(library IN ITEMS hwy hwy_contrib)
    if(NOT TARGET hwy::${library})
      add_library(hwy::${library} ALIAS ${library})
    endif()
  endforeach()
endfunction()

function(tiebreak_require_test_libraries)
  tiebreak_compiled_library(Catch2 3 https://github.com/catchorg/Catch2/archive/v3.16.0.tar.gz
                            0957cae5821b17ce07f0833aaa52b5137643a8382203221f363a8303c109af34)
  tiebreak_compiled_library(rapidcheck ""
    https://github.com/emil-e/rapidcheck/archive/a5724ea5b0b00147109b0605c377f1e54c353ba2.tar.gz
    9a754942f99027c66c0aed14a684cd4a36b28ab232d9079473d427d09af57871)
endfunction()
