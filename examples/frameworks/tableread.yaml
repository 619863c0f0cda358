agents:
  openai-agents:
    type: http
    url: http://127.0.0.1:${PORT:-4331}/chat
    request: { session_id: "{{conversation_id}}", message: "{{message}}" }
    start:
      command: node openai-agents/server.js
      ready: http://127.0.0.1:${PORT:-4331}
    gateway: true
    real_tools: [get_opening_hours]

  langgraph:
    type: http
    url: http://127.0.0.1:${PORT:-4332}/chat
    request: { session_id: "{{conversation_id}}", message: "{{message}}" }
    start:
      command: node langgraph/server.js
      ready: http://127.0.0.1:${PORT:-4332}
    gateway: true
    real_tools: [get_opening_hours]

  ai-sdk:
    type: ai-sdk
    url: http://127.0.0.1:${PORT:-4333}/api/chat
    start:
      command: node ai-sdk/server.js
      ready: http://127.0.0.1:${PORT:-4333}
    gateway: true
    real_tools: [get_opening_hours]

  python:
    type: http
    url: http://127.0.0.1:${PORT:-4334}/chat
    request: { session_id: "{{conversation_id}}", message: "{{message}}" }
    start:
      command: python3 python/server.py
      ready: http://127.0.0.1:${PORT:-4334}
    gateway: true
    real_tools: [get_opening_hours]

suites:
  shared:
    scenarios: scenarios/orders.yaml
  handoffs:
    scenarios: scenarios/handoffs.yaml
    agent: openai-agents
