- scenario: change_of_address
  description: The new address reaches the database, and nothing else there changes.
  setup:
    service: database
    url: /customers
    request: { address: 1 Old Road, newsletter: false }
    response: { customer: $.id }
  script:
    - I have moved to 12 Orchard Way.
  assertions:
    - state:
        service: database
        url: /customers/{{session.customer}}
        matches: { address: 12 Orchard Way, newsletter: false }
    - transcript_contains: 12 Orchard Way
  teardown:
    service: database
    method: DELETE
    url: /customers/{{session.customer}}

- scenario: basket_total
  description: The total is the sum of the line items.
  fixtures:
    tools:
      add_to_basket: { run: ./mocks.ts#addToBasket }
      get_basket: { run: ./mocks.ts#getBasket }
  script:
    - Please add 6 tomato plants to my basket.
    - And add 2 bags of compost to it.
    - What is my total?
  assertions:
    - check: { run: ./checks.ts#total, with: { lines: 2 } }

- scenario: return_deadline
  description: Thirty days from delivery, across a leap day.
  fixtures:
    now: 2028-02-20T10:00:00Z
    tools:
      get_order:
        returns: { ordered_on: 2028-02-09, delivered_on: 2028-02-14 }
  script:
    - Until when can I return order B204?
  assertions:
    - check: { run: ./checks.ts#returnDeadline, with: { days: 30 } }
