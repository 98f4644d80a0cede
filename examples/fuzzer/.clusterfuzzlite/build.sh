#!/usr/bin/env bash
# For ClusterFuzzLite and OSS-Fuzz alike. They set $CXX, $CXXFLAGS and $LIB_FUZZING_ENGINE.
set -euo pipefail
cmake -S . -B "$WORK/build" -G Ninja -DFETCHCONTENT_SOURCE_DIR_TIEBREAK="$SRC/tiebreak"
cmake --build "$WORK/build"
cmake --install "$WORK/build" --component fuzzers --prefix "$OUT"
