scenario: questions
description: Each common question gets the fact that it asks for.
dataset: questions.csv
min_dataset_pass_rate: 0.98
script:
  - "{{question}}"
assertions:
  - transcript_contains: "{{expected}}"
