name: tpreport
description: Build a report from Triton logs, upload it as an artifact and write a job summary.

inputs:
  logs:
    description: The log folder.
    default: logs
  output:
    description: Where to build the report. A folder, a .zip or a .html file.
    default: site
  artifact:
    description: >-
      The artifact's name, which must be unique in a workflow run. Empty for no upload.
      By default triton-report, or triton-report-JOB-INDEX in each leg of a matrix.
    default: >-
      ${{ strategy.job-total > 1 && format('triton-report-{0}-{1}', github.job, strategy.job-index) || 'triton-report' }}
  baseline:
    description: Logs of an earlier run to compare with.
    default: ""
  fail-on:
    description: Any of error, warning and regression, separated by spaces. The step fails after the upload.
    default: ""
  title:
    description: The report's title.
    default: Triton report
  blobs:
    description: Whether to include saved tensors.
    default: "true"

runs:
  using: composite
  steps:
    - name: Get a Python for tpreport alone
      id: python
      uses: actions/setup-python@v7
      # It has no builds for some self-hosted systems. There the runner's own python3 is tried.
      continue-on-error: true
      with:
        python-version: "3.15"
        update-environment: false
    - name: Install tpreport
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Outside GitHub's own tool cache, setup-python's builds do not find their libpython unaided.
        if [ -n "$PYTHON" ]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        "${PYTHON:-python3}" -m venv "$RUNNER_TEMP/tpreport"
        "$RUNNER_TEMP/tpreport/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Build the report
      id: build
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        LOGS: ${{ inputs.logs }}
        OUTPUT: ${{ inputs.output }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        TITLE: ${{ inputs.title }}
        BLOBS: ${{ inputs.blobs }}
      run: |
        options=(--output "$OUTPUT" --title "$TITLE" --summary "$GITHUB_STEP_SUMMARY")
        [ -z "$BASELINE" ] || options+=(--baseline "$BASELINE")
        [ "$BLOBS" = true ] || options+=(--no-blobs)
        for check in $FAIL_ON; do options+=(--fail-on "$check"); done
        status=0
        "$RUNNER_TEMP/tpreport/bin/tpreport" build "${options[@]}" -- "$LOGS" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        [ "$status" -le 1 ]
    - name: Upload the report
      if: inputs.artifact != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.output }}
    - name: Apply fail-on
      shell: bash
      env:
        STATUS: ${{ steps.build.outputs.status }}
      run: exit "$STATUS"
