agents:
  desk:
    type: openai
    model: desk
    base_url: http://127.0.0.1:18473/v1
    prompt: Be brief.
    tools: [{ name: look_up }]
models:
  judge: { model: judge, base_url: http://127.0.0.1:18473/v1 }
  simulator: { model: caller, base_url: http://127.0.0.1:18473/v1 }
history: { keep_days: 3650 }
