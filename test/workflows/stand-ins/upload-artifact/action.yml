name: Stands in for actions/upload-artifact
description: Copies the files to a folder, and fails if one is missing.
inputs:
  name:
    description: The artifact's name.
  path:
    description: Files, one a line.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FILES: ${{ inputs.path }}
        NAME: ${{ inputs.name }}
      run: |
        mkdir "$STAND_IN_ARTIFACTS/$NAME"
        cp $FILES "$STAND_IN_ARTIFACTS/$NAME"
