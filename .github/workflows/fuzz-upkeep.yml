name: fuzz-upkeep
on:
  schedule:
    - cron: "30 4 * * *"
permissions: read-all
jobs:
  upkeep:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - {mode: prune, sanitizer: address}
          - {mode: coverage, sanitizer: coverage}
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: ${{ matrix.sanitizer }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ matrix.sanitizer }}
          mode: ${{ matrix.mode }}
          fuzz-seconds: 600
