# Give any other sanitizer a workflow of its own: the artifacts of one run must differ in name.
name: fuzz
on:
  pull_request:
  schedule:
    - cron: "0 */6 * * *"
    - cron: "30 3 * * *"
permissions: read-all
jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: address
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: address
          mode: ${{ github.event_name == 'pull_request' && 'code-change' || github.event.schedule == '30 3 * * *' && 'prune' || 'batch' }}
          fuzz-seconds: ${{ github.event.schedule == '0 */6 * * *' && 3600 || 600 }}
