FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# Give this the address of tiebreak's repository as its default.
ARG TIEBREAK_REPOSITORY
RUN git clone --depth 1 "$TIEBREAK_REPOSITORY" $SRC/tiebreak
COPY . $SRC/my_kernels
WORKDIR $SRC/my_kernels
COPY .clusterfuzzlite/build.sh $SRC/
