# As part of another project, tiebreak builds only what that links, and in its own way: the judge must
# be exact and quick whatever flags the kernels get.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_CXX_CLANG_TIDY "")
add_compile_options(-O2 -g0 -w -fno-fast-math -fexceptions -frtti)
add_compile_definitions(NDEBUG)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Coverage of the judge would only slow a fuzzer down.
  add_compile_options(-fno-sanitize=fuzzer,fuzzer-no-link)
endif()
