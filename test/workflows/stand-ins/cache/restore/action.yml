name: Stands in for actions/cache/restore
description: Calls the library that the real action calls.
inputs:
  path:
    description: The folder.
  key:
    description: The entry's key.
  restore-keys:
    description: A prefix to fall back on.
outputs:
  cache-primary-key:
    description: The key.
runs:
  using: node24
  main: main.mjs
