scenario: steady
script: [steady]
assertions: [{ transcript_contains: ok }]
---
scenario: other
script: [other]
assertions: [{ transcript_contains: ok }]
---
scenario: broken
script: [broken]
assertions: [{ transcript_contains: ok }]
