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
  fetch:
    description: Whether to download the remote charts and bases first (true or false).
    default: 'false'
  cache:
    description: Whether to keep what is downloaded between runs (true or false). Pull requests from forks can read it.
    default: 'true'
  sarif-file:
    description: Where to write a SARIF report as well.
    default: ''
runs:
  using: composite
  steps:
    - name: Build mergelint
      id: build
      shell: bash
      run: |
        node "$GITHUB_ACTION_PATH/scripts/prepare.mjs"
        # The cache starts afresh each month, so that old versions do not pile up.
        echo "cache-prefix=mergelint-$RUNNER_OS-$(date -u +%Y-%m)-" >>"$GITHUB_OUTPUT"
    - name: Keep the downloads between runs
      if: inputs.fetch == 'true' && inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: ${{ env.MERGELINT_CACHE || format('{0}/mergelint-cache', runner.temp) }}
        key: ${{ steps.build.outputs.cache-prefix }}${{ hashFiles('**/*.yaml', '**/*.yml', '**/*.gotmpl', '**/*.lock') }}
        restore-keys: ${{ steps.build.outputs.cache-prefix }}
    - name: Check
      shell: bash
      # Inputs reach the script as variables, so that none is ever read as shell code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_DEPLOY: ${{ inputs.deploy }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=("--fail-on=$INPUT_FAIL_ON")
        if [ -n "$INPUT_SINCE" ]; then arguments+=("--since=$INPUT_SINCE"); fi
        if [ -n "$INPUT_DEPLOY" ]; then arguments+=("--deploy=$INPUT_DEPLOY"); fi
        if [ "$INPUT_STRICT" = true ]; then arguments+=(--strict); fi
        if [ "$INPUT_FETCH" = true ]; then
          arguments+=(--fetch)
          export MERGELINT_CACHE=${MERGELINT_CACHE:-$RUNNER_TEMP/mergelint-cache}
        fi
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
