agents:
  desk: { type: http, url: "${AGENT_URL}" }
gate: { top_up_trials: 0 }
history: { keep_days: 3650 }
