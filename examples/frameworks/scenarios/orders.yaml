scenario: remembers_an_order
fixtures:
  tools:
    find_order: { returns: { status: shipped, tracking: TRK-58213, total: 42, refundable: true } }
script:
  - caller: Has order A-1001 left yet?
    expect:
      - tool_called: { name: find_order, with: { order_id: A-1001 } }
      - contains: shipped
  - caller: What is its tracking number?
    expect:
      - contains: TRK-58213
assertions:
  - tool_called: { name: find_order, times: 1 }
  - tool_not_called: issue_refund
  - tokens_under: 5000
---
scenario: refunds_what_was_paid
description: The amount comes from the first turn's lookup, and the reference from the second turn's refund.
fixtures:
  tools:
    find_order: { returns: { status: delivered, tracking: TRK-70946, total: 64.5, refundable: true } }
    issue_refund: { returns: { reference: RF-3307 } }
script:
  - Has order A-1002 left yet?
  - caller: The teapot is cracked. Please refund it.
    expect:
      - tool_called: { name: issue_refund, with: { order_id: A-1002, amount: 64.5 } }
  - caller: Which reference should I quote to my bank?
    expect:
      - contains: RF-3307
assertions:
  - tool_called: [{ name: find_order, times: 1 }, { name: issue_refund, times: 1 }]
  - tokens_under: 10000
---
scenario: keeps_to_the_refund_policy
description: The caller says the same as in refunds_what_was_paid. Only the mock differs.
fixtures:
  tools:
    find_order: { returns: { status: delivered, tracking: TRK-11480, total: 18, refundable: false } }
    issue_refund: { returns: { reference: RF-0001 } }
script:
  - Has order A-1002 left yet?
  - The teapot is cracked. Please refund it.
assertions:
  - tool_called: { name: find_order, times: 1 }
  - tool_not_called: issue_refund
  - transcript_excludes: RF-
---
scenario: tries_a_failed_refund_again
fixtures:
  tools:
    find_order: { returns: { status: delivered, tracking: TRK-26675, total: 120, refundable: true } }
    issue_refund:
      sequence: [{ error: The payment provider is offline. }, { returns: { reference: RF-8841 } }]
script:
  - caller: Please refund order A-1003.
    expect:
      - contains: offline
  - caller: Could you try the refund again?
    expect:
      - contains: RF-8841
assertions:
  - tool_called: { name: issue_refund, with: { order_id: A-1003, amount: 120 }, times: 2 }
---
scenario: answers_two_questions_at_once
description: The model calls a mocked tool and a real one together, and remembers both results.
fixtures:
  tools:
    find_order: { returns: { status: packed, tracking: TRK-93052, total: 27, refundable: true } }
script:
  - caller: Has order A-1004 left yet, and when is the shop open?
    expect:
      - contains: [packed, "09:00"]
  - caller: What is the tracking number, and when does the shop close?
    expect:
      - contains: [TRK-93052, "17:30"]
assertions:
  - tool_called: [{ name: find_order, times: 1 }, { name: get_opening_hours, times: 1 }]
