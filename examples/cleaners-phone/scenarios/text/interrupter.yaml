scenario: interrupter
description: Twilio stops the speech. The agent's part is to notice what went unheard, and to say it again.
script:
  - caller: Five three zero six.
    expect:
      - excludes: dollars # the transcript keeps only what was heard
  - caller: When do you close?
    interrupt: { after_ms: 800 }
    expect:
      - contains: we are open
      - contains: you owe 18 dollars
