name: redproof
description: Show that a change's tests fail on the old code and pass on the new.
branding:
  icon: check-circle
  color: red

inputs:
  python:
    description: For a Python project, the interpreter that has its dependencies. Empty finds it as `redproof check` does.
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
    description: Whether to also fail on gaps in the tests, untested or unpinned changes, an incomplete suite and reverts.
    default: "false"
  report-only:
    description: Whether to pass whatever the verdict is. The setting of the same name does that too.
    default: "false"
  refactor-label:
    description: The label by which a pull request claims to keep behaviour as it is.
    default: refactor
  waiver-label:
    description: A label that a reviewer must add before `Redproof-Allow` trailers count. Empty lets them count at once.
    default: ""
  comment:
    description: Whether to keep the report in one comment on the pull request. The job needs to write to pull requests.
    default: "false"
  token:
    description: The token for the comment, for labels and for a merge queue's pull request. Tests do not inherit it.
    default: ${{ github.token }}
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
        if [ -n "$TOOL_PYTHON" ]; then
          # In a container or on a self-hosted runner, this Python is not where it was built, and cannot find libpython.
          libraries=$(dirname "$(dirname "$TOOL_PYTHON")")/lib
          export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          echo "$libraries" > "$folder/libraries"
        fi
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
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_ARTIFACT_NAME: ${{ inputs.artifact-name }}
        REDPROOF_GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        if [ -f "$INPUT_FOLDER/libraries" ]; then # redproof takes the folder out again before it starts a test
          REDPROOF_LIBRARIES=$(cat "$INPUT_FOLDER/libraries")
          export REDPROOF_LIBRARIES LD_LIBRARY_PATH="$REDPROOF_LIBRARIES${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        "$INPUT_FOLDER/venv/bin/redproof" github --output="$INPUT_FOLDER/report" --python="$INPUT_PYTHON" \
          --budget="$INPUT_BUDGET" --strict="$INPUT_STRICT" --report-only="$INPUT_REPORT_ONLY" \
          --args="$INPUT_ARGS" --refactor-label="$INPUT_REFACTOR_LABEL" --claims="$INPUT_CLAIMS" --logs="$INPUT_LOGS" \
          --waiver-label="$INPUT_WAIVER_LABEL" --comment="$INPUT_COMMENT" --comment-key="$INPUT_ARTIFACT_NAME"

    - if: ${{ !cancelled() && inputs.artifact-name != '' && steps.check.outputs.report != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.check.outputs.report }}
        overwrite: true
