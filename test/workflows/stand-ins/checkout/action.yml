name: Stands in for actions/checkout
description: Fetches the event's commit alone, and persists no credentials.
inputs:
  persist-credentials:
    description: Must be false.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        test "${{ inputs.persist-credentials }}" = false
        git init --quiet .
        git fetch --quiet --depth=1 "$STAND_IN_REPOSITORY" "$GITHUB_SHA"
        git checkout --quiet --detach FETCH_HEAD
