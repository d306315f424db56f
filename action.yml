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
    description: The artifact's name. Empty for no upload.
    default: triton-report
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
    - name: Install tpreport
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/tpreport"
        "$RUNNER_TEMP/tpreport/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Build the report
      id: build
      shell: bash
      env:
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
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.output }}
    - name: Apply fail-on
      shell: bash
      env:
        STATUS: ${{ steps.build.outputs.status }}
      run: exit "$STATUS"
