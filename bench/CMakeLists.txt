# Loaded into the peers' Python, so it has its own C++ library and its own operator new.
add_library(kernel_bench MODULE bridge.cc heap_watch.cc stream_read.cc vqselect.cc)
target_link_libraries(kernel_bench PRIVATE tiebreak_reference tiebreak_kernels)
target_link_options(kernel_bench PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL,-Bsymbolic)
set_target_properties(kernel_bench PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(cpp_check EXCLUDE_FROM_ALL cpp_check.cc)
target_link_libraries(cpp_check PRIVATE tiebreak::check)
set_target_properties(cpp_check PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tiebreak")
