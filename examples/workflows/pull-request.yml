# Copy to .github/workflows/. OWNER/tableread@v0 is a placeholder: name the repository and ref that you use.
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
      # If tableread.yaml starts your agent, install what the agent needs here.
      - id: tableread
        uses: OWNER/tableread@v0
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # Every conversation, in one page that opens offline.
      - if: ${{ !cancelled() && steps.tableread.outputs.html-path != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: tableread-report
          path: ${{ steps.tableread.outputs.html-path }}
