# Copy this into .github/workflows/, and set the repository variable TIEBREAK_REPOSITORY.
name: tiebreak
on: [pull_request]
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.TIEBREAK_REPOSITORY }}
          path: tiebreak
      - run: python3 -m venv .venv && .venv/bin/pip install numpy .
      - run: >
          tiebreak/run tiebreak fuzz --target my_adapter.py --python .venv/bin/python
          --known known-findings.json --time 60 --report tiebreak-out/report.html
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: findings
          path: tiebreak-out
