# Questions about examples/handbook, for `citewell eval` and `citewell compare`. docs/guides/evaluation.md has the format.
written_by: a language model
cases:
  - question: How much vacation can I roll over?
    facts: [5 days]
    sources: [leave.md > Carry-over]
  - question: What is the minimum password length?
    facts: [14 characters]
    sources: [security.md > Passwords]
    not_tools: [web]
  - question: How much may a hotel in Paris cost?
    facts: [€190]
    sources: [travel.md > Hotels]
  - question: How quickly do I have to report a stolen phone?
    facts: [1 hour]
    sources: [security.md > Lost devices]

  - question: Which form do I use to get my money back for a purchase?
    facts: [FIN-204]
    sources: [expenses.md > Making a claim]
  - question: Who is the head of people?
    facts: [Kenji Specimen]
    sources: [staff.jsonl#E-104]

  - question: Will the company pay for my parking fine?
    facts: [no]
    sources: [expenses.md > What is not reimbursed]
  - question: Can parental leave be split?
    facts: [yes]
    sources: [leave.md > Parental leave]
  - question: Do I need a doctor's note after two days off sick?
    facts: [no]
    sources: [leave.md > Sick leave]

  - question: How do I book leave?
    facts: [team, leave calendar, approval]
    sources: [leave.md > Booking leave]
  - question: What is the DMA?
    facts: [daily meal allowance]
    sources: [travel.md > Meals]
  - question: Summarise the rules for visitors.
    facts: [reception, badge, host]
    sources: [security.md > Visitors]

  - question: How long is parental leave, and how much can I spend on a desk at home?
    facts: [16 weeks, €400]
    sources: [leave.md > Parental leave, expenses.md > Home office]
  - question: What is the daily meal allowance, and when must I submit my receipts?
    facts: [€45, 30 days]
    sources: [travel.md > Meals, expenses.md > Making a claim]
  - question: Which office is the person who approves claims over €500 in?
    facts: [Lisbon]
    sources: [expenses.md > Approval, staff.jsonl#E-101]
    tools: [search_docs]
  - question: What is the email address of the person who handles lost laptops?
    facts: [tomas@example.com]
    sources: [security.md > Lost devices, staff.jsonl#E-102]
  - question: Which has the higher hotel limit, London or Paris?
    facts: [London, [€220, higher]]
    sources: [travel.md > Hotels]

  - question: When do my stock options vest?
    refuse: true
  - question: How many days of bereavement leave do I get?
    refuse: true
  - question: What is the mileage rate for driving my own car?
    refuse: true
  - question: How often must I change my password?
    refuse: true
