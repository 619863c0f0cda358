# The booking desk of Saltmarsh Kayaks, built twice: as a program with rules, and as a prompt with tools.
agents:
  rules:
    type: http
    url: http://127.0.0.1:${KAYAK_PORT:-4310}/chat
    # Tableread starts the agent before the run and stops it afterwards.
    start:
      command: node rules/server.mjs
      ready: http://127.0.0.1:${KAYAK_PORT:-4310}/health
    # With the tools declared, a misspelled tool in a scenario is caught before anything runs.
    tools_file: tools.json
    variables: [customer_name]
    signals: &signals
      reserve_kayaks:
        outcome: reserved
        variables: { name: $.name, date: $.date, kayaks: $.kayaks }
      transfer: { handoff: $.team }

  prompt:
    type: openai # reads OPENAI_API_KEY, and OPENAI_BASE_URL for any compatible server
    model: ${KAYAK_MODEL:-gpt-6-luna}
    prompt_file: prompt/system.md
    tools_file: tools.json
    signals: *signals

models:
  simulator:
    model: ${KAYAK_MODEL:-gpt-6-luna}
  judge:
    model: ${KAYAK_MODEL:-gpt-6-luna}

# Answers that the prompt suite's scenarios pick by name.
mocks:
  check_conditions:
    calm: { returns: { wind_knots: 6, kayaks_free: 8 } }
    windy: { returns: { wind_knots: 24, kayaks_free: 8 } }
  reserve_kayaks:
    confirmed: { returns: { reference: SK-2048 } }

defaults:
  fixtures:
    now: 2027-06-09T10:00:00Z # a Wednesday, so "Saturday" always means 12 June

suites:
  rules: { agent: rules, scenarios: ["scenarios/rules/*.yaml"] } # the default; needs no key
  prompt: { agent: prompt, scenarios: ["scenarios/prompt/*.yaml"] }
