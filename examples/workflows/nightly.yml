# Copy to .github/workflows/. OWNER/tableread@v0 is a placeholder: name the repository and ref that you use.
name: Nightly agent tests

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read
  checks: write
  issues: write

concurrency: ${{ github.workflow }}-${{ github.ref }}

jobs:
  scenarios:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # If tableread.yaml starts your agent, install what the agent needs here.
      - id: tableread
        uses: OWNER/tableread@v0
        with:
          trials: 5
          check-name: Tableread nightly
          nightly-issue: true
          junit: reports/tableread.xml
          # To play the trials on your own Worker, add `id-token: write` to the permissions and set:
          # api-url: ${{ vars.TABLEREAD_API_URL }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: ${{ !cancelled() && steps.tableread.outputs.json-path != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: tableread-results
          path: |
            ${{ steps.tableread.outputs.json-path }}
            ${{ steps.tableread.outputs.html-path }}
            reports/tableread.xml
