scenario: killed_while_playing
script: [first, second]
assertions: [{ transcript_contains: ok }]
---
scenario: killed_while_judging
script: [judged]
assertions: [{ rubric: The agent is polite. }]
---
scenario: missing_evidence
script: [cite]
assertions: [{ transcript_contains: ok }, { sources: [] }]
---
scenario: missing_mock
script: [look]
assertions: [{ transcript_contains: found }]
---
scenario: invented_detail
script: [{ intent: Ask about an order. }]
assertions: [{ transcript_contains: shipped }]
