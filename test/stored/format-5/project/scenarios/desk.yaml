scenario: free_day
trials: 4
script:
  - Is Sunday free?
assertions:
  - tool_called: look_up
  - transcript_contains: is free
---
scenario: opening_hours
trials: 4
script:
  - When do you open?
assertions:
  - transcript_contains: nine
