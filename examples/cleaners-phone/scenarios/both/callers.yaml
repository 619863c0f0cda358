scenario: mumbler
description: Whatever is made of the spoken number, the caller gets the right order or is offered the keypad.
persona:
  style: mumbler
script:
  - caller: My ticket is four one seven two.
    expect:
      - contains: { $matches: "(?i)coat is ready|keypad" }
  - dtmf: "4172#"
    expect:
      - contains: coat is ready
assertions:
  - handoff_to: false
---
scenario: silent_line
description: A caller who says nothing is asked again, and can then carry on.
script:
  - silence: 8
    expect:
      - contains: still there
  - caller: Four one seven two.
    expect:
      - contains: coat is ready
---
scenario: keypad_entry
script:
  - dtmf: "8890#"
assertions:
  - tool_called: { name: find_order, with: { ticket: "8890" }, times: 1 }
  - transcript_contains: dress is still being cleaned
