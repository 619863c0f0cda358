# The telephone at Fernhill Cleaners: one dialogue, behind each of Twilio's two WebSocket protocols.
agents:
  relay:
    type: conversation-relay
    url: ws://127.0.0.1:${CLEANERS_PORT:-4330}/relay
    # Tableread signs each call as Twilio would. Any token will do, as long as the agent has the same one.
    auth_token: &token not-a-real-auth-token
    start: &start
      command: node agent/server.mjs
      ready: http://127.0.0.1:${CLEANERS_PORT:-4330}/health
      env: { TWILIO_AUTH_TOKEN: *token }
    signals: &signals
      transfer: { handoff: $.to }
    # Two broken agents, to see the scenarios catch them.
    versions: &versions
      deaf: { start: { env: { IGNORE_INTERRUPTIONS: "1" } } }
      mute: { start: { env: { NEVER_REPROMPT: "1" } } }

  stream:
    type: media-stream
    url: ws://127.0.0.1:${CLEANERS_PORT:-4330}/stream
    auth_token: *token
    start: *start
    signals: *signals
    reports: [handoff] # a stream shows none, but this agent always calls `transfer`
    versions: *versions

# The caller's voice and ears, for the audio suite. Both read OPENAI_BASE_URL and OPENAI_API_KEY.
models:
  speech:
    model: ${SPEECH_MODEL}
  transcription:
    model: ${TRANSCRIPTION_MODEL}

defaults:
  first_turn: agent
  fixtures:
    now: 2027-06-09T10:00:00-04:00 # the shop is open from 8 to 18, New York time
    tools:
      find_customer:
        cases:
          - { when: { phone: "+12025550142" }, returns: { name: Robin, ticket: "4172" } }
          - { returns: {} }
      find_order:
        cases:
          - { when: { ticket: "4172" }, returns: { item: coat, ready: true } }
          - { when: { ticket: "5306" }, returns: { item: suit, ready: true, dollars_due: 18 } }
          - { when: { ticket: "8890" }, returns: { item: dress, ready: false } }
          - { returns: {} }
      transfer: { returns: { queued: true } }

suites:
  text: { agent: relay, scenarios: ["scenarios/both/*.yaml", "scenarios/text/*.yaml"] } # the default; needs no key
  audio: { agent: stream, scenarios: ["scenarios/both/*.yaml", "scenarios/audio/*.yaml"] }
