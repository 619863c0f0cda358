name: Tableread
description: Regression tests for conversational AI agents, reported as a pull request comment and a check.
branding:
  icon: message-circle
  color: purple

inputs:
  config:
    description: The config file, from the working directory. By default the nearest tableread.yaml.
  working-directory:
    description: The project's folder, from the workspace.
    default: .
  suite:
    description: The suite to run. By default the config's first.
  scenarios:
    description: Files, folders or globs, one a line, from the working directory. They replace the suite's patterns.
  logs:
    description: Log files, folders or globs, one a line, from the working directory. They are graded, and no scenario is played.
  checks:
    description: With `logs`, the checks file, from the working directory.
  sample:
    description: With `logs`, how many conversations to choose at random, such as `500` or `10%`. By default all are graded.
  min-pass-rate:
    description: With `logs`, the share of the conversations that must pass, such as `0.98` or `98%`. By default all must.
  keep-personal-data:
    description: With `logs`, publish emails, phone numbers and card numbers as they are, and not as stand-ins.
    default: "false"
  agent:
    description: The agent to test. By default the one that each scenario names, or the config's first.
  agent-version:
    description: One of the agent's named versions.
  baseline:
    description: A version of the agent, or `git:REF`, to play on the scenarios that fail, in place of the stored baseline.
  trials:
    description: How many conversations to play from each scenario. By default, the scenario's own `trials`.
  parallelism:
    description: How many conversations to play at once, or `auto`, which is the default.
  fail-fast:
    description: Stop at the first scenario that blocks.
    default: "false"
  fail-on-any:
    description: Block on any failed trial, and play no extra ones.
    default: "false"
  reuse:
    description: "`true` or `false`: whether a pull request replays the base branch's model calls, and plays only what it affects. By default, the config's `gate.reuse`."
  max-cost:
    description: Stop the run once it has spent this many USD, at the config's `prices`.
  api-url:
    description: The origin of a Tableread Worker. When empty, the engine runs inside the job.
  api-token:
    description: The Worker's token. Empty uses OIDC, which needs the id-token permission.
  project:
    description: The project that runs and baselines are stored under. On a Worker, by default this repository's own.
  cache:
    description: Without a Worker, keep the history in the Actions cache. `false` leaves `.tableread/` to the workflow.
    default: "true"
  github-token:
    description: "Writes the check (`checks: write`), the comment (`pull-requests: write`) and the nightly issue (`issues: write`), and fetches a `git:` baseline (`contents: read`)."
    default: ${{ github.token }}
  check-name:
    description: The check's name. By default `Tableread`, followed by the folder, suite, agent and version if given.
  comment:
    description: When to comment on a pull request, one of `always`, `failure` and `never`.
    default: always
  diff:
    description: Show every answer that changed since the previous run, and not only those of scenarios that have no checks.
    default: "false"
  nightly-issue:
    description: On a schedule, or when started by hand on the default branch, keep an issue open while the suite does not pass.
    default: "false"
  junit:
    description: Where to write a JUnit XML report, from the working directory.
  matrix:
    description: Tells the entries of a matrix apart, so that each keeps its own check and comment. Leave it as it is.
    default: ${{ toJSON(matrix) }}

outputs:
  verdict:
    description: One of `passed`, `failed` and `errored`.
  run-id:
    description: The run's id. Empty when nothing was run.
  run-url:
    description: A signed link to the run's page on the Worker, or this workflow run when there is no Worker.
  passed:
    description: How many scenarios passed every trial.
  unchanged:
    description: How many scenarios were only replayed, because the change does not affect them.
  failed:
    description: How many scenarios failed every trial.
  flaky:
    description: How many scenarios passed some trials and failed others.
  errored:
    description: How many scenarios could not be judged.
  blocking:
    description: How many scenarios block the merge.
  json-path:
    description: A file holding the whole result as JSON. Empty when nothing was run.
  html-path:
    description: A file holding the whole report as one offline page. Empty when nothing was run.

runs:
  using: node24
  main: dist/action.js
  post: dist/action-post.js
