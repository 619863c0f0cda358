agents:
  desk: { type: http, url: "${AGENT_URL}" }
history: { keep_days: 3650 }
