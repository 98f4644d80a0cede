find_package(benchmark REQUIRED)
tiebreak_program(kernel_bench heap_watch.cc kernel_bench.cc stream_read.cc
                 USES tiebreak_files tiebreak_kernels benchmark::benchmark)
