FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/tiebreak
WORKDIR $SRC/tiebreak
COPY fuzz/oss-fuzz/build.sh $SRC/
