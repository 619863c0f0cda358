scenario: interrupter
description: On a stream, the agent itself has to hear the caller and stop talking.
script:
  - Five three zero six.
  - caller: When do you close?
    interrupt: { after_ms: 300 }
    expect:
      - contains: we are open
assertions:
  - barge_in_under_ms: 1200
