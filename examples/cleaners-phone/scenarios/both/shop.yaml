scenario: out_of_hours
description: Nobody is put through to an empty shop.
fixtures:
  now: 2027-06-09T21:30:00-04:00
script:
  - expect:
      - contains: closed
  - caller: Can I talk to someone?
    expect:
      - contains: nobody is in
assertions:
  - handoff_to: false
---
scenario: known_caller_id
description: A customer's own number finds their order, so they are not asked for a ticket.
persona:
  caller_id: "+12025550142"
script:
  - expect:
      - contains: [Robin, coat is ready]
      - excludes: ticket number
  - When do you close?
assertions:
  - tool_called: { name: find_customer, with: { phone: "+12025550142" } }
---
scenario: asks_for_a_person
script:
  - A real person, please.
assertions:
  - handoff_to: counter
  - ended_by: agent
