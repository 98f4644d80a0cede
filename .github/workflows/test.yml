name: test
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: .ci/run
  cross:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: tools/system-packages g++-aarch64-linux-gnu g++-riscv64-linux-gnu qemu-user
      - run: ./run cross 300
  projects:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: tools/system-packages libgtest-dev g++-aarch64-linux-gnu qemu-user
      - run: ./run projects -k 'gcc or neon'
  sanitizers:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - run: ./run sanitized
      - run: ./run fuzz --seed 1 --cases 20000 --report tiebreak-out/report.xml
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: findings
          path: tiebreak-out
