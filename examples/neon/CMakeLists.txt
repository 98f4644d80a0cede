cmake_minimum_required(VERSION 3.25)
project(my_kernels CXX)
enable_testing()

# An installed tiebreak is used if there is one. Otherwise set TIEBREAK_REPOSITORY to its address.
include(FetchContent)
FetchContent_Declare(tiebreak GIT_REPOSITORY "${TIEBREAK_REPOSITORY}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(tiebreak)

# CTest runs this through CMAKE_CROSSCOMPILING_EMULATOR, and so does the launcher of the plug-in.
add_executable(my_test my_test.cc)
target_link_libraries(my_test PRIVATE tiebreak::check)
add_test(NAME my_test COMMAND my_test)
tiebreak_add_fuzzer(fuzz_argmax fuzz_argmax.cc)
