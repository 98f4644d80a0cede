name: fuzz-undefined
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "0 2,8,14,20 * * *"
permissions: read-all
jobs:
  fuzz:
    uses: ./.github/workflows/clusterfuzzlite.yml
    with:
      sanitizer: undefined
