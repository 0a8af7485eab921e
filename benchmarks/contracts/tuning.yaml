# Model-written and model-labelled. Every party is invented. `answers` follow the questions in grid.py; ~ is no answer.
# In a text, `#` begins the title, `##` a heading, `|` a table's row, and `+` names stock clauses.
- file: alderwick-saas.docx
  answers: [90 days, "$48,000", Delaware, 2024-03-01, "$250,000"]
  text: |
    # Master Subscription Agreement
    This Master Subscription Agreement is made between Alderwick Cloud, Inc., a California corporation ("Provider"), and Pennyroyal Foods LLC ("Customer"), and is effective as of March 1, 2024 (the "Effective Date").
    ## 1. Services
    Provider will make its inventory platform available to Customer with a monthly uptime of at least 99.5%. Provider will give 48 hours' notice of planned maintenance.
    ## 2. Fees
    Customer shall pay an annual subscription fee of $48,000. Invoices are due within thirty (30) days of receipt. Overdue invoices incur a late fee of $250 for each month of delay.
    +confidential +data
    ## Termination
    Either party may terminate this Agreement for convenience upon ninety (90) days' prior written notice. Either party may terminate at once if the other commits a material breach and fails to cure it within fifteen (15) days.
    ## Limitation of Liability
    IN NO EVENT SHALL EITHER PARTY'S AGGREGATE LIABILITY ARISING OUT OF THIS AGREEMENT EXCEED $250,000.
    ## Governing Law
    This Agreement is governed by the laws of the State of Delaware, without regard to its conflict of laws rules.
    +notices +entire
- file: brackenfield-cleaning.pdf
  answers: [3 months, "£18,600", England, 2023-09-04, ~]
  text: |
    # Contract for Office Cleaning
    Dated 14 August 2023. Parties: (1) Brackenfield Hygiene Limited (the Contractor) and (2) Oxlade & Finch LLP (the Client).
    ## 1 Commencement and duration
    1.1 The Services shall commence on 4 September 2023 and shall continue until ended under clause 5.
    ## 2 Charges
    2.1 The Client shall pay the Contractor £18,600 per annum, exclusive of VAT, in twelve equal instalments.
    2.2 Each invoice is payable within 21 days. Emergency call-outs are charged at £95 a visit.
    ## 3 Insurance
    3.1 The Contractor shall hold public liability insurance of not less than £5,000,000.
    +safety
    ## 5 Ending this contract
    5.1 Either party may end this contract by giving the other not less than three months' notice in writing.
    5.2 The Client may end it immediately if the Contractor becomes insolvent.
    +force +notices
    ## Law
    This contract shall be construed in accordance with the law of England and Wales.
- file: corvane-order-form.docx
  answers: [60 days, "$12,500", New York, 2025-01-15, "$100,000"]
  text: |
    # Order Form and Terms
    Corvane Analytics Corp. agrees to supply, and Tidewater Dental Group agrees to buy, the services below.
    ## Key terms
    | Item | Detail
    | Service start | January 15, 2025
    | Initial term | 24 months
    | Yearly licence charge | $12,500
    | One-time setup charge | $3,000
    | Payment terms | Net 45 days
    | Termination notice | 60 days
    | Maximum liability | $100,000
    ## General terms
    The key terms prevail over these general terms. Corvane may suspend the service if an invoice is more than 20 days overdue. New York law applies to this order.
    +ip +confidential +contractor
- file: dunmarrow-nda.pdf
  answers: [~, ~, Ontario, 2022-11-07, ~]
  text: |
    # Mutual Non-Disclosure Agreement
    Dunmarrow Robotics Inc., of Calgary, Alberta, and Selkie Marine Ltd. wish to explore a business relationship. This agreement takes effect on November 7, 2022.
    ## Use of information
    The recipient shall protect the discloser's information with at least reasonable care. If a court orders disclosure, the recipient shall give the discloser prompt notice so that it can object.
    ## Return
    Within ten (10) days of a written request, the recipient shall return or destroy all copies.
    ## Duration
    The obligations in this agreement last for five (5) years. No fee is payable by either party.
    ## Remedies
    Damages may not be an adequate remedy, and the discloser may seek an injunction.
    ## Applicable law
    The laws of the Province of Ontario apply to this agreement.
    +entire +assign
- file: elsworth-letter.docx
  answers: [1 month, "£7,200", Scotland, 2024-04-06, "£50,000"]
  text: |
    # Letter of engagement
    22 March 2024
    Dear Directors,
    Thank you for asking Elsworth Bookkeeping to act for Harrow Lane Bakery Ltd. This letter sets out the basis on which we will work.
    We will begin work on 6 April 2024. We will keep your ledgers, run your payroll and file your VAT returns. Please send us your records within seven days of each month end.
    Our fee is £7,200 a year. Work outside this letter is billed at £60 an hour. We ask you to settle our bills within 14 days.
    If we get something wrong, the most we will pay you in total is £50,000.
    You or we can stop this arrangement at any time by telling the other in writing one month beforehand. We will then hand over your papers within ten days.
    This letter is subject to the law of Scotland.
    Yours faithfully, Elsworth Bookkeeping
- file: farrowgate-maintenance.pdf
  answers: [120 days, "$36,400", Texas, 2021-07-01, "$1,000,000"]
  text: |
    # ELEVATOR MAINTENANCE AGREEMENT
    THIS AGREEMENT is entered into by FARROWGATE LIFT SERVICES, INC., an Oklahoma corporation (hereinafter "Contractor"), and MESA VERDE TOWERS, L.P. (hereinafter "Owner").
    WHEREAS Owner operates six elevators, and WHEREAS Contractor is licensed to maintain them, the parties agree as follows:
    ## ARTICLE I. TERM
    The term hereof shall commence on the 1st day of July, 2021, and shall expire on June 30, 2026.
    ## ARTICLE II. COMPENSATION
    Owner shall pay Contractor the sum of Thirty-Six Thousand Four Hundred Dollars ($36,400) per year. A penalty of Five Hundred Dollars ($500) shall be assessed on any returned check.
    ## ARTICLE III. DEFAULT
    Should either party default and fail to remedy the same within thirty (30) days after written notice thereof, the other may cancel this Agreement.
    ## ARTICLE IV. CANCELLATION WITHOUT CAUSE
    Owner or Contractor may cancel this Agreement without cause upon one hundred twenty (120) days written notice to the other.
    ## ARTICLE V. DAMAGES
    Contractor's total liability hereunder shall be limited to One Million Dollars ($1,000,000).
    ## ARTICLE VI. MISCELLANEOUS
    This Agreement shall be interpreted under the laws of the State of Texas. Headings are for convenience only.
    +safety +force +audit
- file: glenholt-hosting.docx
  answers: [30 days, ~, Ireland, 2023-02-01, "€20,000"]
  text: |
    # Hosting terms
    These terms are between Glenholt Hosting Ltd ("we") and Marrowbone Press ("you").
    ## When do these terms start?
    They apply from 1 February 2023.
    ## What do you pay?
    You pay only for what you use, at €0.04 for each gigabyte stored. There is a reconnection charge of €75 if we have suspended your account. We give you 60 days' notice of any price rise.
    ## How can you leave?
    You can close your account whenever you like, as long as you give us 30 days' notice. We can do the same.
    ## What if something goes wrong?
    We will never owe you more than €20,000 for all claims put together.
    ## Which rules apply?
    The laws of Ireland govern these terms.
    +data
- file: hartwell-consulting.pdf
  answers: [2 weeks, ~, California, 2024-10-14, fees paid]
  text: |
    # Independent Consulting Agreement
    Hartwell Strategy LLC ("Consultant") and Juniper Kiln Inc. ("Company") agree as follows, as of October 14, 2024.
    1. Services. Consultant will advise Company on its pricing and will attend a weekly meeting.
    2. Compensation. Company will pay $185 per hour, within 15 days of each invoice. Expenses above $500 need approval in advance.
    3. Termination. Either party may terminate this Agreement with two weeks' written notice. Company will pay for all hours worked up to that date.
    4. Liability. Consultant's liability under this Agreement will not exceed the total fees paid by Company in the six months before the claim.
    5. Choice of Law. California law governs this Agreement. Any action must be brought within one year.
    +ip +solicit +contractor +entire
- file: ivelet-support.docx
  answers: [6 months, "€84,000", Germany, 2022-01-01, "€500,000"]
  text: |
    # Software Support Contract
    between Ivelet Systeme GmbH, Vienna (Supplier) and Nordhaven Logistik AG, Hamburg (Customer)
    ## § 1 Subject matter
    The Supplier maintains the warehouse software. Critical faults are answered within four hours and remedied within two days.
    ## § 2 Remuneration
    The remuneration amounts to EUR 84,000 per contract year plus statutory VAT. It is payable within 30 days. On-site days are invoiced at EUR 1,200 each.
    ## § 3 Entry into force, termination
    The contract enters into force on 1 January 2022 and is concluded for an indefinite period. It may be terminated by either party with a notice period of six months to the end of a calendar year. The right to terminate for good cause remains unaffected.
    ## § 4 Liability
    For slight negligence the Supplier is liable up to a maximum of EUR 500,000. Liability for intent is unlimited.
    ## § 5 Final provisions
    The law of the Federal Republic of Germany applies, excluding the UN Sales Convention. The place of jurisdiction is Hamburg.
    +data +confidential
- file: jessamy-lease.pdf
  answers: [~, "$9,600", Illinois, 2023-05-01, ~]
  text: |
    # Equipment Lease
    Lessor: Jessamy Office Machines Co. Lessee: Lakeshore Tutoring, Inc. Signed on April 18, 2023.
    ## Lease term
    The lease begins on May 1, 2023 and runs for a fixed term of 36 months. It cannot be cancelled early.
    ## Rent
    The annual rental charge is $9,600, payable quarterly in advance. Lessee shall also pay a security deposit of $1,500. A payment that is ten days late carries a charge of $40.
    ## Care of the equipment
    Lessee shall insure the equipment for its replacement value of $28,000. Lessor may inspect it on three days' notice.
    ## Default
    If Lessee does not pay within 20 days after a written demand, Lessor may repossess the equipment.
    ## General
    This lease is made under, and will be governed by, Illinois law.
    +assign +entire
- file: kestrel-security.docx
  answers: [45 days, "$132,000", ~, 2024-06-01, "$2,000,000"]
  text: |
    # Security Guard Services Agreement
    Kestrel Watch Services, a Nevada company, will guard the premises of Palo Seco Storage in Phoenix, Arizona.
    ## Definitions
    "Commencement Date" means June 1, 2024. "Notice Period" means forty-five (45) days. "Payment Period" means thirty (30) days. "Annual Charge" means $132,000. "Holiday Surcharge" means $400 per shift.
    ## Services and payment
    From the Commencement Date, Kestrel shall staff the gate at all hours. The client shall pay the Annual Charge in monthly parts, each within the Payment Period.
    ## Ending the agreement
    A party may end this agreement by written notice no shorter than the Notice Period.
    ## Responsibility for loss
    Kestrel's liability for all losses is capped at $2 million.
    +safety +audit +disputes +notices
- file: larkspur-marketing.pdf
  answers: [60 days, "$90,000", Massachusetts, brand guidelines, ~]
  text: |
    # Agency Retainer
    This retainer is between Larkspur Creative and Northfold Outfitters. It starts when the client delivers its brand guidelines.
    ## Scope
    The agency plans and runs the client's campaigns. The client will review each draft within five business days.
    ## Money
    The retainer is ninety thousand dollars per year. Media spending is extra, and may not exceed $400,000 without approval. A rush job costs a further $1,500.
    ## Parting ways
    Should either of us wish to walk away, sixty days' written notice is required. Unused media funds are refunded within thirty days.
    ## Indemnity
    The client is liable for claims that arise from materials which it supplied.
    ## Legal
    The laws of the Commonwealth of Massachusetts control this retainer.
    +ip +confidential +solicit
- file: mossgiel-supply.docx
  answers: [180 days, ~, New South Wales, 2020-08-17, "$750,000"]
  text: |
    # Supply Agreement
    Mossgiel Packaging Pty Ltd of Melbourne, Victoria (Supplier) and Wattlebird Wines Pty Ltd (Buyer)
    ## Operation
    This agreement operates from 17 August 2020. It replaces the agreement dated 3 May 2016.
    ## Orders and prices
    The Buyer must place orders at least 28 days before delivery. Cartons cost $1.35 each. Freight is $220 for each pallet. The Buyer must give notice of damaged goods within 7 days.
    ## Termination
    (a) A party may terminate for any reason on 180 days' notice.
    (b) A party may terminate if a breach is not remedied within 14 days of notice of the breach.
    ## Cap
    The Supplier's maximum aggregate liability is $750,000.
    ## Jurisdiction
    This agreement is governed by the law in force in New South Wales.
    +force +warranty +bribery
- file: nethercott-schedule.pdf
  answers: [12 weeks, "£54,000", England, 2025-04-01, "£1,000,000"]
  text: |
    # Managed IT Services Agreement
    Nethercott Digital Ltd shall provide the services to Saltmarsh Housing Association on the terms below and in the Schedule.
    ## Payment
    The Customer shall pay the charges in the Schedule within 30 days of invoice. Interest runs on late sums at 4% above base rate.
    ## Termination
    Either party may terminate by giving the notice stated in the Schedule.
    +data +audit +disputes
    ## Governing law and jurisdiction
    English law governs this agreement, and the courts of England have exclusive jurisdiction.
    ## Schedule
    | Particular | Agreed value
    | Go-live date | 1 April 2025
    | Review date | 1 October 2025
    | Service charge per year | £54,000
    | Onboarding charge | £6,500
    | Notice to terminate | 12 weeks
    | Limit of liability | £1,000,000
- file: orrin-licence.docx
  answers: [~, "$25,000", Washington, 2019-12-01, "$25,000"]
  text: |
    # Trademark License
    Orrin Brands LLC licenses the ORRIN mark to Cascade Mercantile Inc. beginning December 1, 2019, for ten years.
    ## Royalty
    Licensee shall pay a flat license fee of $25,000 each year, on the anniversary of this license. An initial payment of $10,000 is due on signing.
    ## Quality
    Licensee shall submit samples 30 days before any launch.
    ## Breach
    This license may be terminated only for a material breach that remains uncured sixty (60) days after it is reported.
    ## Exposure
    Licensor shall not be liable for any amount above $25,000.
    ## Other terms
    The substantive law of the State of Washington shall apply. Disputes will be arbitrated in Portland, Oregon.
    +assign +audit +notices
- file: pellam-catering.pdf
  answers: [28 days, "£41,250", ~, 2024-09-02, ~]
  text: |
    # School Catering Contract
    Pellam Kitchens will provide lunches at Thornlea Academy, Leeds, with effect from 2 September 2024.
    ## Management charge
    The Academy pays a yearly management charge of £41,250. Meals are charged separately at £2.65 each. The Academy must give 48 hours' notice of a closure, or pay a cancellation fee of £300.
    ## Standards
    Menus must meet the school food standards, and are agreed four weeks ahead. Staff must hold the checks that the law requires.
    ## Break clause
    Either side may bring the contract to an end on serving twenty-eight days' notice.
    ## Insurance
    Pellam Kitchens must carry employer's liability cover of £10 million.
    +safety +force +entire
- file: quillon-data.docx
  answers: [30 days, "$6,000", Singapore, 2023-11-20, "$60,000"]
  text: |
    # Market Data Subscription
    Summary of the deal between Quillon Data Pte. Ltd. and Banyan Reach Capital:
    - Effective: 20 November 2023
    - Users: up to 15
    - Subscription: US$6,000 annually
    - Extra user: US$350
    - Invoices due: 14 days
    - Cancellation: 30 days' advance notice by e-mail
    ## Conditions
    The subscriber may not redistribute the data. Quillon may withdraw a data feed on 90 days' notice, and will refund the unused part of the charge. Quillon's entire liability is restricted to US$60,000. These conditions are subject to the laws of Singapore.
    +confidential +bribery +contractor
- file: rookhope-grounds.pdf
  answers: [90 days, "$22,800", Ohio, 2022-04-01, ~]
  text: |
    # Grounds Care Agreement
    Rookhope Landscaping of Covington, Kentucky agrees to care for the grounds of the Maple Court Owners Association. Work starts April 1, 2022. The agreement renews each year unless a party gives written notice at least 90 days before the renewal date, and that is the only way to end it without fault.
    The Association will pay $22,800 for each twelve-month period. Snow removal is billed at $175 per visit, and a $35 fee applies to late payments. Bills are due in 10 days.
    Rookhope will replace any plant that dies within 60 days of planting. It will tell residents 24 hours before it sprays. Ohio law will be used to interpret this agreement.
    +safety +entire
- file: sallow-amended.docx
  answers: [4 months, "€31,000", Netherlands, 2021-03-15, "€150,000"]
  text: |
    # Warehousing Agreement (restated)
    Sallow Opslag B.V. stores goods for Meridew Toys SA of Brussels, Belgium. The parties signed on 26 February 2021, and the agreement has been in effect since 15 March 2021.
    ## Article 1 Price
    The fixed fee, formerly €27,500, is now €31,000 per year. Handling is charged at €4 a pallet.
    ## Article 2 Stock counts
    Meridew may count its stock on five working days' notice.
    ## Article 3 Loss and damage
    Compensation owed by Sallow shall in no case be higher than €150,000. Claims lapse after twelve months.
    ## Article 4 Duration
    Each party may give notice of termination, observing a period of four months.
    ## Article 5 Law and forum
    This agreement is exclusively governed by the laws of the Netherlands.
    +force +assign +disputes
- file: tarnwell-sow.pdf
  answers: [~, ~, ~, 2025-02-03, ~]
  text: |
    # Statement of Work No. 4
    Tarnwell Engineering will migrate the billing database of Copperleaf Utilities, Denver, Colorado. This statement was prepared on January 9, 2025.
    ## Timetable
    The project kicks off on February 3, 2025 and is to be finished by May 30, 2025. Copperleaf has ten business days to accept each deliverable.
    ## Price
    | Milestone | Amount
    | Design accepted | $15,000
    | Migration complete | $42,000
    This is a one-time project with no recurring charge. Invoices are payable in 30 days.
    ## Changes
    Either party may ask for a change in scope. Tarnwell will reply with an estimate within five days.
    +warranty +ip
