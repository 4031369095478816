# For .github/workflows. It expects the source of triage as a submodule, in tools/triage.
name: tests
on: [push, pull_request]

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - id: check
        uses: ./tools/triage
        with:
          command: make check
          timeout: 30m
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: triage
          path: |
            ${{ steps.check.outputs.case }}
            ${{ steps.check.outputs.page }}
