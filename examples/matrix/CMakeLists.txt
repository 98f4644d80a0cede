cmake_minimum_required(VERSION 3.25)
project(my_kernels CXX)

find_package(tiebreak REQUIRED)
tiebreak_add_fuzzer(fuzz_my_matrix_argmax fuzz_my_matrix_argmax.cc my_matrix_argmax.cc)
