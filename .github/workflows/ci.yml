name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - name: Install actionlint and act
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          go install github.com/nektos/act@v0.2.87
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      # .ci/run installs these itself only as root.
      - run: >-
          sudo apt-get update -qq && sudo apt-get install -y -qq flite pocketsphinx pocketsphinx-en-us sox
          baresip-core sip-tester kamailio kamailio-tls-modules
      - run: .ci/run

  # What differs between systems: the npm scripts, starting and stopping agents, paths and files.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - name: Install the dependencies, build, and play the example
        run: npm start
      - name: Play it again, which works only if its agent was stopped
        run: node bin/tableread.js run --config examples/kayak-hire/tableread.yaml
      - name: Bundle the Worker
        run: node scripts/task.js deploy --dry-run
      - run: npm run test:unit
      - name: Test processes and paths
        if: ${{ !cancelled() }}
        run: >-
          node scripts/task.js test --project integration --project e2e
          test/integration/client/agents
          test/e2e/cli/agent-crash.test.ts
          test/e2e/cli/launcher.test.ts
          test/e2e/cli/package.test.ts
          test/e2e/cli/paths.test.ts
          test/e2e/cli/shared-port.test.ts
          test/e2e/cli/start-agent.test.ts
          test/e2e/scripts/scripts.test.ts
