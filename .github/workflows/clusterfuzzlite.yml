# Fuzzes under one sanitizer. ClusterFuzzLite names its corpus and crash artifacts by fuzzer alone, and
# a run cannot upload a name twice, so each sanitizer calls this from a workflow of its own.
name: clusterfuzzlite
on:
  workflow_call:
    inputs:
      sanitizer: {type: string, required: true}
permissions: read-all
jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      # A pull request's crash is new only if the build of the last push does not have it.
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ inputs.sanitizer }}
          upload-build: ${{ github.event_name == 'push' }}
      - if: github.event_name != 'push'
        uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ inputs.sanitizer }}
          mode: ${{ github.event_name == 'pull_request' && 'code-change' || 'batch' }}
          fuzz-seconds: ${{ github.event_name == 'pull_request' && 300 || 3600 }}
