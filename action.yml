name: triage
description: Run a command under a time limit, and explain it if it hangs or crashes

inputs:
  command:
    description: The command, for bash
    required: true
  timeout:
    description: Its time limit, which must be some minutes less than the job's
    default: 30m
  stall:
    description: How long it may print nothing; 0 for any time
    default: "0"
  catch-signals:
    description: Whether to trace it, and capture it at a fatal signal
    default: "false"
  known:
    description: A file of known problems, which do not fail the job
    default: ""
  comment:
    description: Whether to keep a comment on the pull request up to date
    default: "true"
  issue:
    description: The issue to comment on, for a job that belongs to no pull request
    default: ""
  job:
    description: Tells this use of the action from another in the same job
    default: ""
  token:
    description: The token for the comment. The command does not get it
    default: ${{ github.token }}

outputs:
  case:
    description: The evidence, as one file
    value: ${{ steps.run.outputs.case }}
  page:
    description: The report, as an HTML page
    value: ${{ steps.run.outputs.page }}

runs:
  using: composite
  steps:
    - name: Build triage
      shell: bash
      run: |
        if ! command -v triage >/dev/null; then
          make -s -j"$(nproc)" -C "$GITHUB_ACTION_PATH" setup all
          echo "$GITHUB_ACTION_PATH/build" >>"$GITHUB_PATH"
        fi

    # Inputs reach the scripts as variables, so that none can be taken for code.
    - id: run
      name: Run the command
      shell: bash
      env:
        TRIAGE_COMMAND: ${{ inputs.command }}
        TRIAGE_TIMEOUT: ${{ inputs.timeout }}
        TRIAGE_STALL: ${{ inputs.stall }}
        TRIAGE_CATCH: ${{ inputs.catch-signals }}
        TRIAGE_KNOWN: ${{ inputs.known }}
      run: |
        results=$(mktemp -d "$RUNNER_TEMP/triage.XXXXXX")
        echo "case=$results/job.case" >>"$GITHUB_OUTPUT"
        echo "page=$results/report.html" >>"$GITHUB_OUTPUT"
        known=()
        [ -z "$TRIAGE_KNOWN" ] || known=(--known "$TRIAGE_KNOWN")
        catch=()
        [ "$TRIAGE_CATCH" != true ] || catch=(--catch-signals)

        status=0
        triage run --timeout "$TRIAGE_TIMEOUT" --stall "$TRIAGE_STALL" "${known[@]}" "${catch[@]}" \
          --db "$results/job.case" -- bash -eo pipefail -c "$TRIAGE_COMMAND" || status=$?
        GITHUB_ACTIONS=false GITHUB_STEP_SUMMARY='' triage "${known[@]}" --fail-on never \
          --format html -o "$results/report.html" "$results/job.case" || true
        exit $status

    # The step above has written the summary, and a comment that fails is no reason to fail the job.
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && (github.event.pull_request.number || inputs.issue) }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        TRIAGE_CASE: ${{ steps.run.outputs.case }}
        TRIAGE_KNOWN: ${{ inputs.known }}
        TRIAGE_ISSUE: ${{ inputs.issue }}
        TRIAGE_JOB: ${{ inputs.job }}
        TRIAGE_MATRIX: ${{ toJSON(matrix) }}
      run: |
        job="$GITHUB_WORKFLOW / $GITHUB_JOB${TRIAGE_JOB:+ / $TRIAGE_JOB}"
        [ "$TRIAGE_MATRIX" = null ] || job+=" $(tr -d ' \n"' <<<"$TRIAGE_MATRIX")"
        options=(--job "$job")
        [ -z "$TRIAGE_KNOWN" ] || options+=(--known "$TRIAGE_KNOWN")
        [ -z "$TRIAGE_ISSUE" ] || options+=(--issue "$TRIAGE_ISSUE")
        GITHUB_STEP_SUMMARY=/dev/null triage post --github "${options[@]}" "$TRIAGE_CASE" ||
          echo "::warning title=triage::The comment could not be posted; see the log"
