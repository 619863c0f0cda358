scenario: catalogue
matrix: { day: [Saturday, Sunday] }
fixtures: { tools: { catalogue: { use: whole } } }
script: ["What do you have on {{day}}?"]
assertions: [{ tool_called: catalogue }]
---
scenario: booking
matrix:
  boats: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  hours: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
script: ["Book {{boats}} for {{hours}} hours."]
assertions: [{ transcript_contains: Done }]
