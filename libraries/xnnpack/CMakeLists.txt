cmake_minimum_required(VERSION 3.25)
project(xnnpack_checks CXX)
set(CMAKE_CXX_STANDARD 20)
enable_testing()

find_package(Catch2 3 REQUIRED)
find_package(tiebreak REQUIRED)
# ExecuTorch's wheel exports XNNPACK's operators, but lacks their header.
find_library(XNNPACK executorch_backend_xnnpack PATH_SUFFIXES site/executorch/lib REQUIRED)
include_directories(include)
link_libraries(${XNNPACK})

add_executable(checks checks.cc)
target_link_libraries(checks PRIVATE tiebreak::check Catch2::Catch2WithMain)
add_test(NAME checks COMMAND checks)

file(GLOB reproducers reproducers/*.cc)
foreach(source IN LISTS reproducers)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
endforeach()
