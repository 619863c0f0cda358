name: Stands in for actions/cache/save
description: Calls the library that the real action calls.
inputs:
  path:
    description: The folder.
  key:
    description: The entry's key.
runs:
  using: node24
  main: main.mjs
