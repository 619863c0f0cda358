agents:
  desk:
    type: http
    url: http://127.0.0.1:${LIBRARY_PORT:-4320}/chat
    stateless: true
    start:
      command: node agent.mjs
      ready: http://127.0.0.1:${LIBRARY_PORT:-4320}/health
      env: { UNDER_TEST: "1" }
    # The agent finds these at each trial's mcp_url.
    tools:
      - name: find_loan
        description: Finds the reader's loan of a book.
        inputSchema: { type: object, properties: { title: { type: string } }, required: [title] }
      - name: renew_loan
        description: Extends a loan and gives its new due date.
        inputSchema: { type: object, properties: { loan: { type: string } }, required: [loan] }
    signals:
      renew_loan: { outcome: renewed }
