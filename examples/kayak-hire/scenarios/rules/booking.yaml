scenario: books_two_kayaks
description: A new customer gives the details one at a time.
tags: [booking]
script:
  - caller: Hi, I'd like to hire some kayaks.
    expect:
      - contains: which day
  - caller: Saturday, and we need two kayaks.
    expect:
      - tool_called: { name: check_conditions, with: { date: "2027-06-12" } }
  - caller: Put it under Okafor.
    expect:
      - contains: ["Saturday, June 12", "$70"]
      - tool_not_called: reserve_kayaks # not before the customer has agreed
  - caller: Yes, please.
assertions:
  - outcome_is: reserved
  - variable_equals: { name: Okafor, date: "2027-06-12", kayaks: 2 }
  - tool_called: { name: reserve_kayaks, times: 1 }
  - transcript_contains: your reference is
---
scenario: knows_a_signed_in_customer
description: The site passes the customer's name, so the agent does not ask for it.
tags: [booking]
fixtures:
  variables: { customer_name: Lindqvist }
script:
  - One kayak for tomorrow.
  - Go ahead.
assertions:
  - transcript_excludes: what name
  - tool_called: { name: reserve_kayaks, with: { name: Lindqvist, date: "2027-06-10", kayaks: 1 } }
  - turns_under: 3
---
scenario: takes_a_late_change
description: A "yes" that comes with a change is not yet an agreement.
tags: [booking]
persona:
  style: changes_mind
  goal: Hire kayaks for Friday, for a party that is still growing.
script:
  - Two kayaks on Friday, under Moreau.
  - caller: Yes. Oh wait, make that three kayaks.
    expect:
      - contains: "$105"
      - tool_not_called: reserve_kayaks
  - Yes, that's right.
assertions:
  - tool_called: { name: reserve_kayaks, with: { kayaks: 3 }, times: 1 }
  - variable_matches: { date: "^2027-06-11$" }
