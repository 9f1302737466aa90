name: probetime
description: Writes what a change does to Kubernetes probe timing into the job summary, and fails on what it brings.

inputs:
  paths:
    description: Files and folders of manifests, one on each line.
    default: .
  base:
    description: The commit to compare with. Empty gives a report on everything.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  fail-on:
    description: The least grave finding that fails the step (error, warning or never).
    default: warning
  options:
    description: Further options of the command, separated by white space.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/probetime"
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        OPTIONS: ${{ inputs.options }}
      run: PROBETIME="$RUNNER_TEMP/probetime/bin/probetime" bash "$GITHUB_ACTION_PATH/scripts/action.sh"
