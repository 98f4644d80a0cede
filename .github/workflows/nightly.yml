name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  sweep:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      # The shards must share a seed to split one sweep between them.
      - run: >
          ./run tiebreak fuzz --sweep 1 --shard ${{ matrix.shard }}/4 --seed ${{ github.run_number }}
          --jobs 2 --time 1800 --report tiebreak-out/report.html
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: findings-${{ matrix.shard }}
          path: tiebreak-out
  slow:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        task: [cross, threads, engines, runtimes, libraries, projects]
    steps:
      - uses: actions/checkout@v7
      - run: tools/system-packages afl++ clang libgtest-dev g++-aarch64-linux-gnu g++-riscv64-linux-gnu qemu-user
      - run: ./run ${{ matrix.task }}
