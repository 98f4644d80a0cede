cmake_minimum_required(VERSION 3.25)
project(my_kernels CXX)
enable_testing()

find_package(Catch2 3 REQUIRED)
find_package(tiebreak REQUIRED)
add_executable(my_tests my_tests.cc)
target_link_libraries(my_tests PRIVATE tiebreak::check Catch2::Catch2WithMain)
add_test(NAME my_tests COMMAND my_tests)
