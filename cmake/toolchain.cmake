# The pinned compiler and libraries, for builds that do not start from ./run, such as pip's.
execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../run" exec printenv CONDA_PREFIX
                OUTPUT_VARIABLE toolchain OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_CXX_COMPILER "${toolchain}/bin/clang++")
list(PREPEND CMAKE_PREFIX_PATH "${toolchain}")
