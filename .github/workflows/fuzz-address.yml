name: fuzz-address
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "0 0,6,12,18 * * *"
permissions: read-all
jobs:
  fuzz:
    uses: ./.github/workflows/clusterfuzzlite.yml
    with:
      sanitizer: address
