scenario: hands_a_refund_to_the_refunds_agent
description: The triage agent looks the order up, and the refunds agent uses what it found.
fixtures:
  tools:
    find_order: { returns: { status: delivered, tracking: TRK-40718, total: 35, refundable: true } }
    issue_refund: { returns: { reference: RF-5126 } }
script:
  - caller: Has order A-1005 left yet?
    expect:
      - handoff_to: false
  - caller: It is the wrong pan. Please refund it.
    expect:
      - handoff_to: refunds
      - contains: RF-5126
assertions:
  - tool_called:
      - { name: find_order, times: 1 }
      - { name: issue_refund, with: { order_id: A-1005, amount: 35 }, times: 1 }
