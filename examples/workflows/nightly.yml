# Copy to .github/workflows/. OWNER/tableread@v0 is a placeholder: name the repository and ref that you use.
name: Nightly agent tests

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read
  checks: write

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
          junit: reports/tableread.xml
          # To play the trials on your own Worker:
          # api-url: ${{ vars.TABLEREAD_API_URL }}
          # api-token: ${{ secrets.TABLEREAD_API_TOKEN }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: ${{ !cancelled() && steps.tableread.outputs.json-path != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: tableread-results
          path: |
            ${{ steps.tableread.outputs.json-path }}
            reports/tableread.xml
