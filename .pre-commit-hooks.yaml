- id: redproof
  name: redproof
  description: Refuse a commit unless a test fails without the staged change and passes with it.
  entry: redproof check --staged
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes a test has no files to pass
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
