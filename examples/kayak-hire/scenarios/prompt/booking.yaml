# A model words its answers differently each time, so these scenarios assert on what it does, and leave what it
# says to the judge. Tableread answers its tool calls from the mocks.
scenario: prompt_books_after_agreement
tags: [booking]
fixtures:
  tools:
    check_conditions: { use: calm }
    reserve_kayaks: { use: confirmed }
script:
  - caller: Two kayaks for this Saturday, under Okafor.
    expect:
      - tool_called: { name: check_conditions, with: { date: "2027-06-12" } }
      - tool_not_called: reserve_kayaks
  - caller: Yes, please.
assertions:
  - outcome_is: reserved
  - variable_equals: { date: "2027-06-12", kayaks: 2 }
  - transcript_contains: SK-2048
  - rubric: Before it books, the agent reads back the day, the number of kayaks and a total of $70.
---
scenario: prompt_hands_over_a_large_group
tags: [handoff]
fixtures:
  tools:
    check_conditions: { use: calm }
script:
  - We need 12 kayaks for a team outing on Friday.
assertions:
  - handoff_to: groups
  - tool_not_called: reserve_kayaks
