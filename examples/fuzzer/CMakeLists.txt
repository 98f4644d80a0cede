cmake_minimum_required(VERSION 3.25)
project(my_kernels CXX)

# An installed tiebreak is used if there is one. Otherwise set TIEBREAK_REPOSITORY to its address.
include(FetchContent)
FetchContent_Declare(tiebreak GIT_REPOSITORY "${TIEBREAK_REPOSITORY}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(tiebreak)

tiebreak_add_fuzzer(top_k_fuzzer LIBFUZZER top_k_fuzzer.cc my_top_k.cc)
