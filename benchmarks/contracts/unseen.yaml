# Written as tuning.yaml was, and never used to choose a prompt or a weight.
- file: ullswick-payroll.pdf
  answers: [60 days, "$19,200", Georgia, 2024-01-01, "$75,000"]
  text: |
    # Payroll Services Agreement
    Ullswick Payroll, Inc., a Florida corporation ("Vendor"), and Peachtree Orthotics ("Client") executed this Agreement on December 12, 2023.
    ## Section 1. Term
    The term of this Agreement begins January 1, 2024 and continues from year to year.
    ## Section 2. Service fees
    The base fee is $19,200 per year, debited monthly. Each off-cycle payroll run costs $125. Vendor may raise its fees on thirty days' notice.
    ## Section 3. Client's duties
    Client shall submit hours two business days before each pay date, and report errors within 10 days.
    +confidential +data
    ## Termination
    Client or Vendor may terminate without cause by delivering written notice at least sixty (60) days in advance. Vendor may terminate for non-payment that continues for five (5) days.
    ## Damages
    Vendor's cumulative liability for any and all claims shall not be greater than $75,000.
    ## Controlling law
    The validity and construction of this Agreement shall be determined under the laws of the State of Georgia.
    +notices
- file: varley-fleet.docx
  answers: [2 months, "£27,900", Northern Ireland, 2022-10-03, "£200,000"]
  text: |
    # Fleet Servicing Agreement
    (1) Varley Motors Limited, registered in Scotland (the Garage); (2) Lough Road Couriers Limited (the Operator).
    ## 1. Interpretation
    1.1 Start Date: 3 October 2022. Vehicles: the vans listed by the Operator from time to time.
    ## 2. Price
    2.1 In consideration of the servicing, the Operator shall pay an annual sum of £27,900.
    2.2 A missed appointment is charged at £45. Payment falls due 28 days after the invoice date.
    ## 3. Limits
    3.1 Nothing limits liability for death or personal injury.
    3.2 Subject to clause 3.1, the Garage's total liability in contract, tort or otherwise is limited to £200,000.
    ## 4. Termination
    4.1 Either party may terminate forthwith if the other does not remedy a breach within 21 days of being notified of it.
    4.2 Without affecting any other right, either party may terminate on giving two months' written notice.
    +force +assign +notices
    ## Proper law
    This agreement and any dispute arising from it are governed by the law of Northern Ireland.
- file: wexcombe-term-sheet.pdf
  answers: [90 days, "$210,000", Virginia, 2025-07-01, "$3,000,000"]
  text: |
    # Network Services Contract
    Carrier: Wexcombe Fiber LLC. Subscriber: Blue Ridge Community Hospital.
    ## Commercial summary
    | Term | Value
    | Date of signature | May 22, 2025
    | Commencement | July 1, 2025
    | Installation (one time) | $18,000
    | Recurring charge, annual | $210,000
    | Days to pay | 30 days
    | Advance notice of cancellation | 90 days
    | Liability ceiling | $3,000,000
    | Applicable law | Virginia
    ## Outages
    The Carrier restores service within four hours, or credits $1,000 for each further hour. It gives seven days' notice of planned work.
    +force +confidential +entire
- file: yarrow-membership.docx
  answers: [1 month, "$4,800", British Columbia, 2024-05-06, ~]
  text: |
    # Coworking membership
    Welcome to Yarrow Desks! This is our agreement with Fernhill Design.
    ## Your membership
    Your first day is May 6, 2024. You get two desks and ten hours of meeting rooms a month. Cancel a room at least 24 hours ahead and we won't charge for it.
    ## What it costs
    Membership costs $4,800 a year. We hold a $600 deposit, which we return within 30 days after you leave. A lost key card is $25.
    ## Moving on
    Want to leave? Just give us one month's notice in writing.
    ## Your things
    Please look after your belongings, since we don't insure them.
    ## The legal bit
    We both agree that the laws of British Columbia apply.
- file: zennor-distribution.pdf
  answers: [12 months, ~, Switzerland, 2020-01-01, ~]
  text: |
    # Exclusive Distribution Agreement
    Zennor Instruments AG appoints Caravela Medica Lda. as its sole distributor in Portugal.
    ## 1. Purchases
    The Distributor buys at list price less 35%, and shall pay within 60 days of shipment. Each demonstration unit costs CHF 8,000.
    ## 2. Forecasts
    The Distributor shall send a forecast three months before each calendar year.
    ## 3. Term
    This Agreement comes into force on 1 January 2020. Either Party may terminate it by registered letter with twelve months' notice. Unsold stock will be bought back within 90 days.
    ## 4. Product claims
    The Manufacturer is liable for defects in its products as the law provides.
    ## 5. Arbitration and law
    Disputes shall be settled by arbitration in Paris. The substantive laws of Switzerland shall govern.
    +bribery +confidential +force +audit
- file: ashgrove-audit.docx
  answers: [21 days, "£15,750", England, board approves, "£500,000"]
  text: |
    # Terms of appointment as internal auditor
    To the trustees of the Millbrook Trust
    We are pleased to accept appointment, which will run from the day on which your board approves these terms.
    We will carry out four reviews and report within 20 working days of each. Our charges will be £15,750 for each year of the appointment. An additional review would be £3,900. Our invoices are payable on presentation.
    We have agreed with you that our aggregate liability, of whatever nature, will not exceed £500,000. We hold professional indemnity insurance of £2 million.
    Either of us may withdraw from the appointment on 21 days' written notice.
    These terms are governed by the laws of England and Wales.
    Ashgrove Assurance LLP
    +data +confidential
- file: birchall-waste.pdf
  answers: [~, "$14,340", Michigan, 2023-03-01, ~]
  text: |
    # REFUSE COLLECTION CONTRACT
    KNOW ALL PERSONS that BIRCHALL HAULING CO. ("Hauler") and the VILLAGE OF OTTER FALLS ("Village") have agreed:
    FIRST: Collection shall begin on March 1, 2023 and end on February 28, 2027. Neither party has a right to end this Contract sooner.
    SECOND: The Village shall pay Fourteen Thousand Three Hundred Forty Dollars ($14,340) annually, within forty-five (45) days of billing.
    THIRD: Hauler shall forfeit One Hundred Dollars ($100) for each missed route not collected within one (1) day of notice.
    FOURTH: Hauler shall post a performance bond of Fifty Thousand Dollars ($50,000), and shall publish any change of route fourteen (14) days beforehand.
    FIFTH: This Contract shall be construed according to the laws of the State of Michigan.
    +safety +assign +entire
- file: caddon-api.docx
  answers: [30 days, "$72,000", New York, 2024-08-19, amounts paid]
  text: |
    # API Access Agreement
    This agreement between Caddon Maps, Inc., a Delaware corporation, and Swiftlet Delivery Co. is effective August 19, 2024.
    ## Access
    Caddon grants access for up to 50 million calls. Caddon will announce the retirement of an endpoint 180 days ahead.
    ## Payment
    The platform fee is $72,000 for each contract year. Overage is $0.50 per thousand calls. Late amounts bear interest at 1.5% a month.
    ## Term and termination
    Either party may terminate (a) for a breach not cured within 10 days, or (b) for any reason on 30 days' written notice.
    ## Limitations
    NEITHER PARTY IS LIABLE FOR LOST PROFITS. EACH PARTY'S TOTAL LIABILITY IS LIMITED TO THE AMOUNTS PAID IN THE TWELVE MONTHS PRECEDING THE EVENT.
    ## Miscellaneous
    The parties are independent. This agreement is governed by New York law. A waiver must be in writing.
    +ip +data +warranty
- file: dellow-translation.pdf
  answers: [15 days, ~, Spain, 2023-06-12, "€10,000"]
  text: |
    # Framework Agreement for Translation
    In Lisbon, on 30 May 2023, Dellow Idiomas S.L. (the Agency) and Ribeira Ceramics (the Client) agree the following clauses.
    ## One. Object
    The Agency will translate the texts that the Client sends, as from 12 June 2023.
    ## Two. Rates
    The rate is €0.12 a word, with a minimum of €40 an order. No fixed or periodic fee is due. Payment is by transfer at 60 days.
    ## Three. Complaints
    Complaints must be notified within 8 days of delivery. The Agency answers for damages up to a limit of €10,000.
    ## Four. Withdrawal
    Either party may withdraw from this agreement by giving fifteen days' prior notice.
    ## Five. Legislation
    This agreement is subject to the legislation of Spain.
    +confidential +ip
- file: embleton-lab.docx
  answers: [6 weeks, "£9,950", ~, 2025-01-06, "£100,000"]
  text: |
    # Instrument Service Plan
    Embleton Scientific of Cambridge will service two mass spectrometers for Harbury Water Laboratories.
    ## Plan details
    | Cover begins | Visits a year | Price a year | Call-out excess
    | 6 January 2025 | 2 | £9,950 | £150
    ## Visits
    We arrange each visit ten working days ahead. If you postpone with less than two days' notice, we charge £200.
    ## Cancelling the plan
    You may cancel the plan by writing to us six weeks before you want it to stop. We refund any whole months that are unused.
    ## Our responsibility
    Our liability under this plan is no more than £100,000 in all.
    +safety +warranty +force
- file: foxhollow-sponsorship.pdf
  answers: [~, "$150,000", Tennessee, 2022-02-15, ~]
  text: |
    # Sponsorship Agreement
    Foxhollow Brewing Company ("Sponsor") and the River City Rowing Club ("Club") enter into this Agreement, effective February 15, 2022, for three seasons.
    ## Rights
    Sponsor's name will appear on all boats. The Club will give Sponsor 30 days' notice of each regatta.
    ## Consideration
    Sponsor will contribute $150,000 each year, plus a bonus of $20,000 if the Club wins a national title.
    ## Misconduct
    Sponsor may terminate immediately if the Club brings it into disrepute.
    ## Insurance
    The Club will maintain general liability insurance of $1,000,000 per occurrence.
    ## Interpretation
    Tennessee law governs, and venue lies in Hamilton County.
    +force +assign +contractor
- file: garsdale-recruitment.docx
  answers: [4 weeks, ~, New Zealand, 2024-02-26, "$50,000"]
  text: |
    # Terms of Business
    Garsdale People Limited and Kowhai Orchards Limited
    ## Beginning and end
    These terms bind both parties from 26 February 2024. They continue until one party gives the other four weeks' notice.
    ## Placement fees
    For each candidate hired, the client pays 15% of the first year's salary, with a minimum of $6,000. Accounts are due in 7 days.
    ## Guarantee
    If a candidate leaves within 12 weeks, Garsdale will find a replacement free, provided that it is told within 5 days.
    ## Liability
    Garsdale will not be liable for more than $50,000.
    ## Law
    New Zealand law applies to these terms.
    +data +solicit +disputes
- file: hollin-outsourcing.pdf
  answers: [180 days, "$1,200,000", New Jersey, 2021-11-01, "$5,000,000"]
  text: |
    # Business Process Outsourcing Agreement
    This Agreement, dated September 27, 2021, is between Hollin Operations Corp., with offices in Manila ("Supplier"), and Garnet Mutual Insurance of Pennsylvania ("Garnet").
    ## 2. Transition
    Supplier shall assume the claims desk on November 1, 2021 (the "Service Commencement Date"). Garnet shall pay a transition fee of $240,000.
    ## 3. Charges
    The Base Charges are $1.2 million per annum. Undisputed invoices shall be paid within forty-five (45) days. Service credits shall not exceed $30,000 in any month.
    +audit +data +confidential +solicit
    ## 14. Termination
    14.1 For Cause. Garnet may terminate if Supplier fails to cure a material breach within thirty (30) days after notice.
    14.2 For Convenience. Garnet may terminate at any time on one hundred eighty (180) days' notice and payment of a termination charge of $300,000.
    14.3 Exit. Supplier shall assist with the handover for up to nine (9) months.
    ## 15. Liability
    The liability of each party for direct damages shall not exceed, in the aggregate, five million dollars ($5,000,000).
    ## 16. Governing Law
    The laws of the State of New Jersey govern all matters arising under this Agreement.
    +disputes +notices +entire
- file: inchmore-mou.docx
  answers: [3 months, ~, ~, 2023-10-01, ~]
  text: |
    # Memorandum of Understanding
    Inchmore College, Galway, and the Westport Maritime Museum intend to work together on an oral history archive.
    ## Period
    The collaboration starts on 1 October 2023 and will be reviewed after two years. Either partner may step back from it after giving three months' notice.
    ## Resources
    Each partner bears its own costs. The College has received a one-off grant of €45,000 for recording equipment.
    ## Meetings
    The steering group meets twice a year. Papers are sent out seven days before.
    ## Status
    This memorandum is not legally binding.
    +ip +data
- file: jarrow-alarm.pdf
  answers: [30 days, "$1,188", Colorado, 2024-12-02, "$500"]
  text: |
    # Alarm Monitoring Agreement
    Dealer: Jarrow Alarm Co. Subscriber: Aspen Row Pharmacy.
    Monitoring begins: 12/02/2024 (December 2, 2024)
    Equipment and installation: $2,450
    Monitoring fee: $1,188 per year
    False alarm fee: $65
    ## Terms
    1. Subscriber may rescind this sale within three business days of signing.
    2. After that, either party may discontinue service with thirty days written notice.
    3. DEALER IS NOT AN INSURER. IF DEALER IS FOUND LIABLE FOR ANY LOSS, ITS LIABILITY SHALL BE LIMITED TO $500.
    4. Subscriber shall test the system every 30 days.
    5. This agreement is to be enforced under Colorado law.
    +assign +entire
- file: kilbride-publishing.docx
  answers: [90 days, "€16,500", France, 2022-09-01, ~]
  text: |
    # Journal Access Licence
    Editions Kilbride SAS (the Publisher) grants the University of Tarnby, Denmark (the Licensee) online access to its journals.
    ## Licence period
    Access opens on 1 September 2022. The licence renews on each anniversary, unless either party has notified the other to the contrary no later than ninety days before.
    ## Fee
    The Licensee pays sixteen thousand five hundred euros (€16,500) yearly. Access to the archive may be bought outright for €40,000.
    ## Misuse
    The Publisher may suspend a user who downloads in bulk, and will tell the Licensee within two days.
    ## Availability
    The Publisher is not liable for interruptions of the internet.
    ## Disputes
    The laws of France apply, and the courts of Lyon are competent.
    +data +force +notices
- file: lowther-property.pdf
  answers: [45 days, "$30,000", Oregon, 2020-06-15, ~]
  text: |
    # Property Management Agreement
    Owner, Sandpiper Holdings LLC of Boise, Idaho, engages Lowther Realty as Manager of 48 apartments, commencing June 15, 2020.
    ## Manager's authority
    Manager may approve repairs of up to $2,500. Manager shall give tenants 24 hours' notice before entry, and shall remit rents to Owner within 10 days after each month.
    ## Manager's pay
    Manager's compensation is $30,000 a year, together with a leasing fee of $400 for each new tenant.
    ## Ending the engagement
    This engagement may be ended by Owner or by Manager forty-five days after written notice is given. Manager shall deliver a final account within 30 days afterwards.
    ## Hold harmless
    Owner shall hold Manager harmless from liability for injuries on the property.
    ## Construction
    Oregon law shall govern this Agreement.
    +audit +contractor +entire
- file: marlpit-escrow.docx
  answers: [60 days, "£1,450", England, 2023-07-10, "£250,000"]
  text: |
    # Software Escrow Agreement
    Marlpit Escrow Ltd holds the source code of Tessel Software Ltd for the benefit of Corbridge Building Society.
    +confidential
    ## Release
    Marlpit will release the code if the owner is wound up and has not objected within 14 days of notice of the request.
    ## Ending
    The licensee may end this agreement on sixty days' notice to Marlpit.
    ## Liability and law
    Marlpit's liability shall be capped at £250,000. This agreement, which has effect from 10 July 2023, is governed by the laws of England.
    ## Appendix: fees
    | Fee | Amount | When due
    | Initial fee | £995 | On signing
    | Annual fee | £1,450 | On each anniversary
    | Release fee | £600 | On release
    | Late payment fee | £80 | After 30 days
- file: norcliffe-purchase.pdf
  answers: [~, ~, Minnesota, ~, "$86,000"]
  text: |
    # Equipment Purchase Terms
    Norcliffe Machine Works of Wisconsin sells one used milling machine to Prairie Gear Inc.
    ## Price and delivery
    The price is $86,000, of which $20,000 is due with the order and the rest within 30 days of delivery. Seller will give five days' notice of shipment. Storage after that is $50 a day.
    ## Inspection
    Buyer must give notice of any defect within 15 days of delivery.
    ## Limit
    Seller's liability will in no event be more than $86,000.
    ## Law
    The Uniform Commercial Code as adopted in Minnesota governs this sale.
    +force +entire
- file: ottery-telehealth.docx
  answers: [75 days, "$58,500", ~, 2025-03-10, "$400,000"]
  text: |
    # Telehealth Coverage Agreement
    Ottery Physicians, P.C., licensed in Vermont and Maine, will cover night calls for Granite Hill Care Home.
    ## A. Coverage
    Coverage goes live on March 10, 2025. A physician will answer within 15 minutes. The Home may ask for a physician to be replaced on 14 days' notice.
    ## B. Payment
    For each year of coverage the Home will pay fifty-eight thousand five hundred dollars. A credentialing fee of $750 is due for each new physician.
    ## C. Exit
    The period of notice for ending this Agreement without cause is seventy-five days. The period for curing a breach is twenty days.
    ## D. Risk
    Ottery carries malpractice insurance of $3,000,000. Apart from malpractice, neither party can recover more than $400,000 from the other.
    +data +bribery +disputes
