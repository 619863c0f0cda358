scenario: hands_over_a_large_group
tags: [handoff]
script:
  - We need 12 kayaks for a team outing on Friday.
assertions:
  - handoff_to: groups
  - tool_not_called: reserve_kayaks
  - duration_under_seconds: 10
