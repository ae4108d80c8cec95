name: redproof

on:
  pull_request:
    # A new title or label can claim a refactor.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group: # without it, a merge queue would wait for this check for ever

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read # for the title and labels in a merge queue; a comment needs `write`
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
