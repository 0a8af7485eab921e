# Model-written examples for benchmarks/summary_roles.py. Every name, address and figure in them is invented.
sentences:
  key:
    - This policy sets out who may work from home and what is expected of them.
    - The purpose of this document is to describe how customer data must be stored and deleted.
    - This guide explains how to plan, run and close a project.
    - This report examines why rural bus services have declined and what could restore them.
    - This agreement grants the customer a non-exclusive licence to use the software for three years.
    - The new regulation would require operators to inspect every boiler once a year and replace worn valves.
    - The agency proposes to ban the additive in food sold to children.
    - This rule establishes limits on emissions from cement kilns.
    - The bill would create a tax credit for small employers and repeal the existing grant.
    - This order was prompted by reports of cracked brake discs.
    - Owners must complete the repair before the vehicle is driven again.
    - All employees must report a lost device within 24 hours.
    - Staff are entitled to 28 days of paid holiday each year.
    - Full-time employees become eligible for the pension plan after three months.
    - Expenses over $500 require written approval from a director.
    - You may not share your password with anyone.
    - Discrimination of any kind is prohibited and may lead to dismissal.
    - The supplier shall deliver the goods within thirty days of the order.
    - Either party may end the agreement by giving ninety days' written notice.
    - The tenant shall pay a monthly rent of £1,200 in advance.
    - The contractor's total liability is limited to the fees paid in the previous year.
    - The customer agrees to pay an annual fee of $48,000.
    - We will pay you a starting salary of $90,000 a year.
    - Revenue rose 12% to $4.1 billion, driven by higher volumes in Europe.
    - Net income fell to $210 million from $340 million a year earlier.
    - Operating margin improved by two points because freight costs came down.
    - The company reported a loss for the year, mainly because of a write-down of its mines.
    - Cash flow from operations was $900 million, compared with $750 million last year.
    - We expect sales to grow between 4% and 6% next year.
    - The board approved a dividend and a new share buyback of $2 billion.
    - We design, make and sell farm machinery in more than forty countries.
    - The group has three divisions, which are retail, logistics and insurance.
    - Our strategy is to win small businesses with low prices and simple products.
    - In March we completed the acquisition of a rival for $1.2 billion.
    - We depend on a few suppliers, and losing one would seriously harm our business.
    - Our results are highly seasonal, with most profit earned in the summer.
    - We propose a new method for detecting fraud that needs no labelled data.
    - In this paper we show that sleep loss impairs memory in older adults.
    - Our results indicate that the treatment halves the risk of relapse.
    - The model outperforms all earlier systems on four benchmarks.
    - We found no link between diet and the onset of the disease.
    - These findings suggest that early screening saves both lives and money.
    - We conclude that the current approach is unlikely to meet its targets.
    - The main limitation is that the study covered only one hospital.
    - The audit found serious weaknesses in how contracts were awarded.
    - The committee recommends closing two sites and moving their work to the capital.
    - Unemployment among young people has doubled since 2015.
    - The outage was caused by an expired certificate and lasted four hours.
    - The team decided to postpone the launch until October.
    - The council voted to approve the budget and raise the levy by 3%.
    - The court held that the dismissal was unlawful and awarded damages.
    - The goal of the programme is to cut waiting times by half.
    - Our mission is to make legal help affordable for everyone.
    - The most important rule is never to commit secrets to the repository.
    - This release adds offline support and removes the legacy API.
    - The service stores files in several regions and encrypts them by default.
    - A load balancer is a server that spreads requests over several machines.
    - The otter is a carnivorous mammal found near rivers on every continent but two.
    - The treaty ended the war and fixed the border along the river.
    - Applicants must be over 18 and have lived in the state for one year.
    - The plan covers hospital stays, prescriptions and dental care.
    - The process has three stages, namely screening, interview and a paid trial.
    - Managers are responsible for approving timesheets every week.
    - The device must be switched off and unplugged before any maintenance.
    - The project will cost an estimated $14 million and take two years.
    - Overall, the pilot met its aims and should be extended nationally.
  detail:
    - For example, you might block out an hour on Friday afternoons.
    - For instance, a visitor could leave a bag in the lobby.
    - That is easier said than done.
    - Of course, everyone is different.
    - There are several reasons for this.
    - Here are some things to keep in mind.
    - Let's take a closer look.
    - We hope you enjoy it as much as we do!
    - Don't worry if this seems like a lot at first.
    - Think of it as a kind of safety net.
    - It also helps to bring a notebook.
    - However, this is not always the case.
    - In addition, the same applies to the second unit.
    - As mentioned above, the two are closely related.
    - The following table shows the amounts for each period.
    - The results are shown in Figure 3.
    - Table 2 lists the parameters that were used.
    - See Note 7 for additional information.
    - Refer to section 4.2 for the details of this procedure.
    - The next section describes the experimental setup.
    - The rest of the paper is organised as follows.
    - Samples were spun for ten minutes and stored at four degrees.
    - We used a learning rate of 0.001 and a batch size of 32.
    - Let x denote the vector of inputs and y the label.
    - Participants filled in the questionnaire in a quiet room.
    - Earlier authors have studied similar questions in other settings.
    - Click Save, then close the dialog.
    - Select the second tab and scroll to the bottom.
    - Run the command again to confirm the change.
    - The button turns green when the upload is done.
    - Depreciation is recorded on a straight-line basis over the useful lives of the assets.
    - Inventories are stated at the lower of cost and net realisable value.
    - Deferred tax balances reflect temporary differences between carrying amounts and tax bases.
    - Certain prior period amounts have been reclassified to conform to the current presentation.
    - The preparation of financial statements requires management to make estimates and assumptions.
    - Gains and losses on these instruments were not material in any period.
    - Fair value is measured using quoted prices in active markets.
    - The adoption of this accounting standard had no significant effect.
    - Amounts may not add up because of rounding.
    - Lease liabilities are recognised at the present value of future payments.
    - These costs consist mainly of payroll and related expenses.
    - Actual results could differ from those estimates.
    - The word "including" means including without limitation.
    - Paragraph (c) of this section does not affect paragraph (d).
    - He was born in a small town and moved to the coast as a child.
    - She has served as vice president since June 2014 and was earlier a director of sales.
    - The meeting opened at ten and the minutes were read.
    - One respondent said that the queue was too long.
    - The cover is held on by four screws.
    - Sometimes the light blinks twice.
    - The name comes from an old word for marsh.
    - This can be done in a number of ways.
    - You can also ask in the chat channel.
    - Feel free to add your own ideas to the list.
    - Some people prefer tea, and that is fine too.
    - The first of these was later withdrawn.
    - Note that the order of the columns does not matter.
    - Why does this matter so much?
    - What happens if I forget?
    - A similar notice was issued two years earlier.
  boilerplate:
    - Department of Computer Science, Northfield University, Northfield, Canada
    - A. Example, B. Sample and C. Instance
    - "Email: first.last@example.edu, second@example.org"
    - Corresponding author, who can be reached at author@example.com.
    - These authors contributed equally to this work.
    - Received 3 March 2021; accepted 9 June 2021; published online 1 July 2021.
    - "Keywords: retrieval, ranking, neural networks, evaluation"
    - Preprint, under review.
    - Example, A., and Sample, B. (2017). Learning to rank with few labels. Journal of Examples, 12(3), 45-67.
    - In Proceedings of the 14th International Conference on Data Systems, pages 101-110.
    - Sample B, Instance C, et al. Effects of salt on blood pressure. Med J Ex. 2009;33:120-8.
    - "A History of the Northern Coast. London: Example Press. p. 214. ISBN 978-0-00-000000-0."
    - Archived from the original on 4 May 2019. Retrieved 2 June 2020.
    - "arXiv preprint arXiv:1900.00000, 2019. doi:10.1000/example.123"
    - We thank the anonymous reviewers for their helpful comments.
    - This work was supported by a grant from the National Research Fund.
    - The authors declare no competing interests.
    - Copyright 2022 Example Ltd. All rights reserved.
    - No part of this publication may be reproduced without the publisher's written permission.
    - Licensed under a Creative Commons Attribution licence.
    - All trademarks are the property of their respective owners.
    - Permission to make digital or hard copies of this work for personal use is granted without fee.
    - This document is provided as is, without warranty of any kind, and is not legal advice.
    - This message is confidential and intended only for the addressee.
    - If you received this email in error, please delete it and notify the sender.
    - To unsubscribe from this list, click here.
    - This site uses cookies. By continuing you accept our privacy policy and terms of use.
    - Skip to main content. Log in. Create account. Search.
    - This page was last edited on 5 January 2024.
    - Was this page helpful? Send us your feedback.
    - Page 3 of 18
    - This page is intentionally left blank.
    - Version 2.1, last updated March 2023, approved by the document owner.
    - Table of contents
    - For further information, contact the press office on 555-0100.
    - Write to 12 Harbour Road, Suite 400, Springfield, or telephone 555-0199.
    - More information is available on our website at www.example.com.
    - Copies may be inspected at the reading room between 9 a.m. and 4 p.m. on weekdays.
    - You can submit comments by mail, by fax or through the online portal.
    - Include the reference number at the top of your submission, and send only one copy.
    - All submissions will be published without change, including any personal details.
    - Mark any part of your response that you want to be treated as confidential.
    - The office invites written views on this consultation and will consider all that arrive in time.
    - This notice is issued under the authority of section 12 of the Act.
    - This action is not a significant regulatory action under the executive order.
    - The official gazette publishes notices so that the public may take part.
    - Filed 4-2-19; 8:45 am. Billing code 0000-00-P.
    - Indicate by check mark whether the registrant is a shell company.
    - Annual report pursuant to the securities act for the fiscal year ended June 30.
    - The information required by this item is incorporated by reference to the proxy statement.
    - The registrant has duly caused this report to be signed on its behalf by the undersigned.
    - I certify that I have reviewed this report and that it contains no untrue statement of a material fact.
    - The following exhibits are filed as part of this report.
    - This release contains forward-looking statements, which involve risks and uncertainties.
    - Words such as expect, believe and anticipate identify forward-looking statements.
    - We undertake no obligation to update any statement, except as the law requires.
    - A conference call will be held today at 5 p.m., and a replay of the webcast will be available.
    - Non-GAAP measures should not be considered a substitute for the reported results.
    - We conducted our audit in accordance with the applicable auditing standards.
    - Our responsibility is to express an opinion on these financial statements based on our audits.
    - This discussion should be read together with the consolidated financial statements and the notes.
    - Our filings are available free of charge on our investor relations website.
    - In witness whereof, the parties have executed this agreement on the date first written above.
    - This agreement may be signed in counterparts, each of which is an original.
    - Headings are for convenience only and do not affect interpretation.
    - Signature, printed name, title and date
    - Kind regards, and thank you for your time.
    - Sent from my phone
headings:
  key: [Abstract, Summary, Executive summary, Overview, Introduction, Purpose, Purpose and scope, Highlights, Key points,
    Key findings, Main results, Results, Findings, Conclusion, Conclusions, Discussion and conclusions, Recommendations,
    Decision, Outlook, At a glance, In brief, "TL;DR", Objectives, Goals, Policy, Policy statement, Requirements,
    What you must do, Proposal, Proposed changes, Business, Our business, Financial highlights, Results for the year,
    Results of operations, Management's discussion, Next steps, Action items, Who is eligible, Obligations, What is new]
  detail: [Background, Related work, Methods, Experimental setup, Data, Examples, Tips, History, Notes on usage, Details,
    Installation, Configuration, Troubleshooting, Frequently asked questions, Definitions, Travel, Holidays, Sick leave,
    Passwords, Laptops, Meetings, Payment, Fees, Termination, Confidentiality, Warranties, Competition, Employees,
    Properties, Income taxes, Leases, Goodwill, Debt, Risk factors, Legal proceedings, Training, Costs, Habitat, Diet,
    Early life, Architecture, Permissions, Step 2, Part II, Chapter 4, Section 3.1, Reporting a problem, Complaints,
    Communication, Software updates, Testing, Maintenance, Compliance, Data protection, Intellectual property, Pricing,
    Customer support, Shipping and returns, Interviews, Safety, Roles and responsibilities, Email and phones, Records,
    Working hours, Access control, Information security, Document retention, Europe, Cash flow, Timeline, Equipment]
  boilerplate: [References, Bibliography, Works cited, Citations, Sources, Footnotes, Endnotes, Notes and references,
    Further reading, See also, External links, Related pages, Acknowledgements, Acknowledgments, Funding, Author contributions,
    About the authors, Authors and affiliations, Competing interests, Contents, Table of contents, List of figures,
    Copyright, Copyright notice, Licence, Legal notice, Disclaimer, Trademarks, Contact us, Contact information,
    Media contacts, For more information, How to submit comments, Addresses, Where to get copies, Revision history,
    Document control, Signatures, Power of attorney, Certifications, Exhibits, Exhibit index, Forward-looking statements,
    Safe harbor statement, Conference call details, Available information, Independent auditor's report, Statutory authority,
    Paperwork reduction, Navigation menu, Share this page, Keywords, Colophon, Counterparts]
