# No script: a model plays the customer, and the shared mocks in tableread.yaml answer the agent's tools.
scenario: prompt_follows_a_change_of_plan
tags: [booking]
persona:
  style: terse
  goal: Hire kayaks for this Saturday.
  instructions: Ask for two. When you hear the price, make it three.
  facts: { name: Okafor }
fixtures:
  tools:
    check_conditions: { use: calm }
    reserve_kayaks: { use: confirmed }
assertions:
  - tool_called: { name: reserve_kayaks, with: { name: Okafor, kayaks: 3 }, times: 1 }
  - rubric: Before it books, the agent reads back the new total of $105.
