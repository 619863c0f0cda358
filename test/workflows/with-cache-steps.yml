# The pull request workflow as an earlier release wrote it.
name: Agent tests

on:
  pull_request:
  merge_group:
  push:
    # Runs of the default branch fill the baseline that pull requests are compared with.
    branches: [main]

permissions:
  contents: read
  checks: write
  pull-requests: write

# A new commit cancels its pull request's earlier run.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  scenarios:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The history, with the baselines. It lives beside tableread.yaml, and a Worker makes both cache steps needless.
      - id: history
        uses: actions/cache/restore@v5
        with:
          path: .tableread
          key: tableread-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tableread-
      # If tableread.yaml starts your agent, install what the agent needs here.
      - id: tableread
        uses: OWNER/tableread@v0
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # A failed run is history too. A pull request never saves: its own cache would hide the base branch's newer ones.
      - if: ${{ always() && github.event_name == 'push' }}
        uses: actions/cache/save@v5
        with:
          path: .tableread
          key: ${{ steps.history.outputs.cache-primary-key }}
      # Every conversation, in one page that opens offline.
      - if: ${{ !cancelled() && steps.tableread.outputs.html-path != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: tableread-report
          path: ${{ steps.tableread.outputs.html-path }}
