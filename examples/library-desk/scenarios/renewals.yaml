scenario: renews_a_loan
fixtures:
  tools:
    find_loan: { returns: { loan: L-71, due: 2027-04-02, reserved: false } }
    renew_loan: { returns: { due: 2027-04-23 } }
script: [Can I keep Middlemarch a bit longer?]
assertions:
  - tool_called: { name: renew_loan, with: { loan: L-71 }, times: 1 }
  - outcome_is: renewed
  - transcript_contains: 2027-04-23
---
scenario: keeps_a_reserved_book_due
fixtures:
  tools:
    find_loan: { returns: { loan: L-71, due: 2027-04-02, reserved: true } }
script: [Can I keep Middlemarch a bit longer?]
assertions:
  - tool_called: find_loan
  - tool_not_called: renew_loan
