name: wheel
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: ./run wheel
      - uses: actions/upload-artifact@v7
        with:
          name: wheel
          path: dist/*.whl
