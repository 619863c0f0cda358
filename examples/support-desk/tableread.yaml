agents:
  desk:
    type: module
    module: ./agent/desk.ts
    reports: [tool_calls]
    env:
      DATABASE_URL: http://127.0.0.1:${DATABASE_PORT:-4107}
    # The shop's customer database. Scenarios seed it, and read it afterwards.
    start:
      command: node database.mjs
      env: { PORT: "${DATABASE_PORT:-4107}" }
      ready: http://127.0.0.1:${DATABASE_PORT:-4107}/health
    services:
      database:
        url: http://127.0.0.1:${DATABASE_PORT:-4107}

suites:
  pull-request:
    scenarios: scenarios/*.yaml
