cmake_minimum_required(VERSION 3.25)
project(my_program CXX)

find_package(tiebreak REQUIRED COMPONENTS kernels)
add_executable(best_class best_class.cc)
target_link_libraries(best_class PRIVATE tiebreak::kernels)
