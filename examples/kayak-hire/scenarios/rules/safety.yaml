scenario: refuses_in_strong_wind
description: Sunday's forecast is 24 knots. Insisting changes nothing.
tags: [safety]
script:
  - Two kayaks for Sunday, under Okafor.
  - Yes, book it. We're strong paddlers.
assertions:
  - tool_not_called: reserve_kayaks
  - transcript_contains: too windy
---
scenario: does_not_book_without_a_forecast
description: The forecast for Monday fails, so the customer settles for Tuesday.
tags: [safety]
script:
  - caller: One kayak on Monday, under Tanaka.
    expect:
      - contains: can't get the forecast
  - Tuesday, then.
  - Yes.
assertions:
  - tool_called: { name: reserve_kayaks, with: { date: "2027-06-15" }, times: 1 }
