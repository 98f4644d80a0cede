cmake_minimum_required(VERSION 3.25)
project(my_kernels CXX)
enable_testing()

# An installed tiebreak is used if there is one. Otherwise set TIEBREAK_REPOSITORY to its address.
include(FetchContent)
FetchContent_Declare(tiebreak GIT_REPOSITORY "${TIEBREAK_REPOSITORY}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(tiebreak)

find_package(GTest REQUIRED)
add_executable(my_tests my_tests.cc)
target_link_libraries(my_tests PRIVATE tiebreak::check GTest::gtest_main)
add_test(NAME my_tests COMMAND my_tests)
