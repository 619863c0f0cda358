name: Matrix
on: pull_request
jobs:
  scenarios:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        model: [small, large]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/tableread@v0
        with:
          cache: false
        env:
          MODEL: ${{ matrix.model }}
