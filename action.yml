name: redproof
description: Show that a change's tests fail on the old code and pass on the new.
branding:
  icon: check-circle
  color: red

inputs:
  python:
    description: The interpreter that has the project's dependencies. Empty finds it as `redproof check` does.
    default: ""
  working-directory:
    description: A folder in the checkout.
    default: "."
  args:
    description: More options for `redproof check`, such as `--sandbox` or `--spec docs/spec.md`.
    default: ""
  budget:
    description: Seconds for the tests that the change did not edit directly, or `none`. Empty leaves it to the setting.
    default: ""
  strict:
    description: Whether to also fail on untested or unpinned changes, an incomplete suite and reverts.
    default: "false"
  report-only:
    description: Whether to pass whatever the verdict is. The setting of the same name does that too.
    default: "false"
  refactor-label:
    description: The label by which a pull request claims to keep behaviour as it is.
    default: refactor
  claims:
    description: Whether to fail when the description names a file or a test that does not exist.
    default: "false"
  logs:
    description: Whether the artifact also gets what the tests printed.
    default: "false"
  artifact-name:
    description: The name of the uploaded reports. Empty uploads nothing.
    default: redproof

outputs:
  verdict:
    description: proven, unproven, inconclusive, nothing_to_prove, unchecked, or error.
    value: ${{ steps.check.outputs.verdict }}
  report:
    description: The folder that holds the reports.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false # the project's interpreter stays first on PATH

    - id: install
      name: Install redproof
      shell: bash
      env:
        TOOL_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/redproof.XXXXXX")
        "${TOOL_PYTHON:-python3}" -I -m venv "$folder/venv"
        "$folder/venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "folder=$folder" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env: # values reach the script only as variables, never as its text
        INPUT_FOLDER: ${{ steps.install.outputs.folder }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REPORT_ONLY: ${{ inputs.report-only }}
        INPUT_REFACTOR_LABEL: ${{ inputs.refactor-label }}
        INPUT_CLAIMS: ${{ inputs.claims }}
        INPUT_LOGS: ${{ inputs.logs }}
      run: |
        "$INPUT_FOLDER/venv/bin/redproof" github --output="$INPUT_FOLDER/report" --python="$INPUT_PYTHON" \
          --budget="$INPUT_BUDGET" --strict="$INPUT_STRICT" --report-only="$INPUT_REPORT_ONLY" \
          --args="$INPUT_ARGS" --refactor-label="$INPUT_REFACTOR_LABEL" --claims="$INPUT_CLAIMS" --logs="$INPUT_LOGS"

    - if: ${{ !cancelled() && inputs.artifact-name != '' && steps.check.outputs.report != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.check.outputs.report }}
        overwrite: true
