name: mergelint
description: Finds merge-key collisions in Kubernetes manifests, Helm charts and kustomize overlays.
inputs:
  paths:
    description: Files and folders to check, one a line.
    default: .
  since:
    description: The revision that is deployed. The deploy of what has changed since is predicted. It must be in the clone.
    default: ''
  deploy:
    description: client-side, server-side or replace. By default the setting, else all three.
    default: ''
  fail-on:
    description: The least severity that fails the step (error, warning, info or never).
    default: warning
  strict:
    description: Whether to fail also for what is only not available (true or false).
    default: 'false'
  sarif-file:
    description: Where to write a SARIF report as well.
    default: ''
runs:
  using: composite
  steps:
    - name: Build mergelint
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/prepare.mjs"
    - name: Check
      shell: bash
      # Inputs reach the script as variables, so that none is ever read as shell code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_DEPLOY: ${{ inputs.deploy }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=("--fail-on=$INPUT_FAIL_ON")
        if [ -n "$INPUT_SINCE" ]; then arguments+=("--since=$INPUT_SINCE"); fi
        if [ -n "$INPUT_DEPLOY" ]; then arguments+=("--deploy=$INPUT_DEPLOY"); fi
        if [ "$INPUT_STRICT" = true ]; then arguments+=(--strict); fi
        arguments+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<<"$INPUT_PATHS"
        check() { node "$GITHUB_ACTION_PATH/dist/mergelint.js" check --format "$1" "${arguments[@]}"; }
        # The annotations are made also where the SARIF run fails, and the step fails if either does.
        sarif_status=0
        if [ -n "$INPUT_SARIF_FILE" ]; then check sarif >"$INPUT_SARIF_FILE" || sarif_status=$?; fi
        check github
        exit "$sarif_status"
