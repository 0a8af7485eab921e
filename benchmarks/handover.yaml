# Model-written templates for benchmarks/handover.py. <a|b> is a choice, and {slot} is filled and tagged as that slot.
# A {doc} is one of `docs`, a {this} one of `pointers`, and a {whole} one of `wholes`.
docs: ["{path}", "{path}", "{path}", "the {name} {kind}", "the {name} {kind}", "our {name} {kind}", "{name}", "the {name}",
  "the {kind} on {name}", "the {kind} about {name}", "the {kind} {path}", "{owner} {name} {kind}", "{owner} {name}", "the {name} <folder|directory>"]
pointers: ["this {kind}", "this {kind}", "the {kind}", "that {kind}", "the <attached|uploaded|whole> {kind}", "my {kind}", "it", "this"]
wholes: ["{all}", "<the|this|our|the whole|the entire> {place}", "{every} <the|of the|my|our|> {plural}", "{these} {plural}"]
slots:
  path: [notes.pdf]
  kind: [paper, document, page, file, report, policy, contract, agreement, article, filing, notice, guide, memo, manual, lease,
    study, proposal, spec, letter, deck, email, PDF, doc, plan, book, chapter, transcript, minutes, thesis, presentation, draft]
  name: [leave, remote work, security, travel expenses, onboarding, Acme, Northwind, Contoso 2021, 2019 annual, Q3 earnings,
    board meeting, code of conduct, privacy, supplier, master services, parental leave, pricing, Blue Harbour, API, incident response,
    2030, 2031, March, old, new, HR, engineering, terms of service, data retention, employee benefits, 10-K, safety, Globex merger,
    timesheet, bookkeeping, whistleblowing, anti-bribery, Tesla 10-Q, 2022 10-K, Nike, Microsoft, offboarding, procurement, overtime]
  owner: [Acme's, Northwind's, Siemens', Toyota's, Google's, Maria's, Nestle's, Walmart's, IBM's]
  all: [everything, all of it]
  place: [library, folder, collection, knowledge base, wiki, handbook, archive]
  every: [all]
  these: [these]
  plural: [documents, files, docs, pages, papers, sources, reports]
  focus: [pricing, costs, security, the risks, termination, liability, data protection, what it means for contractors, deadlines,
    revenue growth, the methods, new hires, safety, payment terms, my obligations, taxes, hiring, side effects, the main risks, cash flow,
    the legal proceedings, the results section, the payment schedule, the exclusions, the key assumptions, the warranty terms]
  since: [version 3, version 1, v2, version 12, revision 4]
  topic: [our security practices, how we handle incidents, churn in Europe, the benefits that we offer, supplier risk, remote work,
    last year's sales, the state of the project, customer complaints, our obligations under the leases, climate policy,
    the differences between the plans, what the studies say about sleep, hiring and onboarding]
  ask: [what is the notice period, who is the supplier, when does it expire, what is the annual fee, which law governs it,
    is there an automatic renewal, how long is the term, who signed it, what is the sample size, what was the main finding,
    how much is the deposit, does it allow subletting]
  field: [notice period, annual fee, start date, governing law, author, renewal date, liability cap, sample size, total amount]
  thing: [vacation, sick leave, a contractor, an employee, revenue, net income, a snapshot, a backup, the gold plan, the basic plan,
    a grant, a loan, TCP, UDP, gross margin, Medicare, an instance, a cluster, sales in 2021, sales in 2022, Paris, the old price]
intents:
  summarize:
    - "<Summarise|Summarize|summarise|summarize> {doc}"
    - "<Summarise|Summarize|Please summarize|Briefly summarise> {this}"
    - "<Summarise|Summarize|Sum up|Give me an overview of> {whole}"
    - "<Can|Could|Would> you <please|> <summarise|summarize|sum up> {doc} <for me|>"
    - "<Give me|I need|I'd like|Write|Provide> a <short|brief|quick|one-page|> <summary|synopsis|digest|recap> of {doc}"
    - "<Give me|I want|Can I get|Write> <a summary|an overview|an outline|a rundown|an executive summary> of {this}"
    - "<Summary|Overview|Synopsis|TL;DR|tldr|Recap> <of|of|> {doc} <please|>"
    - "<Sum up|Outline|Recap|Condense|Boil down> {doc} <briefly|in a few sentences|in bullet points|>"
    - "What is {doc} about"
    - "<What's|What is> {this} <about|all about>"
    - "What are the <main|key|most important> <points|takeaways|ideas> <of|in|from> {doc}"
    - "<What's|What is|Give me|Tell me> the <gist|essence|short version|upshot> of {doc}"
    - "<Summarise|Summarize> {doc} <as it bears on|with a focus on|focusing on|with respect to|regarding|as it relates to> {focus}"
    - "<Summarise|Summarize|Sum up> what {doc} says <about|on> {focus}"
    - "<Summarise|Summarize|Give me a summary of> {focus} <in|from> {doc}"
    - "<Summarise|Summarize|Sum up|Please summarize> {focus} <in|of|from|described in> {doc}"
    - "<Give me|Can I have|Show me> <the short version|a condensed version|the highlights|the big picture> of {doc}"
    - "<Walk|Take|Talk> me through <the main points of|the essentials of|> {doc} <briefly|quickly>"
    - "<Give me|I need> <a summary|an overview> of {doc}, <focused on|especially|concentrating on|only> {focus}"
    - "<Summarise|Summarize> {this} <with a focus on|in terms of|as it bears on|for> {focus}"
    - "<List|Give me|Pull out|Tell me> the <key|main> <points|takeaways|highlights> <of|from> {this}"
    - "<Key|Main> <points|takeaways> <of|from> {doc}"
    - "I <don't have time to|can't> read {doc}, <so|can you|please> <summarise|summarize> it"
    - "<In a nutshell|In short|Briefly>, what does {doc} <say|cover>"
    - "<Please|Hi, please|Now|OK,> <summarise|summarize> {doc} <in five bullets|in plain English|for a newcomer|>"
    - "<Summarise|Summarize|Summary|TL;DR>"
    - "<Can you|Could you|Please> <give me|write|make> a <summary|short summary|brief overview> of {whole}"
    - "What <is|are> {whole} about"
  changes:
    - "What <changed|has changed|was changed|has been changed> in {doc}"
    - "<What's|What is> <new|different|changed> in {doc}"
    - "What <changed|has changed> in {doc} since {since}"
    - "<Show|List|Show me|Give me> the <changes|edits|revisions|updates> <to|in|made to> {doc}"
    - "What <changed|has changed|has been updated> <recently|lately|since last time|>"
    - "What <changed|has changed|is new> in {whole}"
    - "How <has|did> {doc} <changed|change> <recently|since the last version|>"
    - "<Has|Did> <anything|something> <changed|change> in {doc}"
    - "<Diff|Compare> {doc} <with|against|to> {since}"
    - "<Diff|Compare> {doc} <with|against|to> <the|its> <previous|last|earlier> version"
    - "What was <edited|updated|modified|added or removed|revised> in {doc}"
    - "<Any|Are there any|Were there any> <changes|edits|updates> <to|in> {doc} <since {since}|>"
    - "<Summarise|Summarize|Describe> <the changes to|the latest changes in|what changed in> {doc}"
    - "What <changed|has changed|was edited> in {this}"
    - "<Changes|Edits|Recent changes|Diff> <to|in|of> {doc}"
    - "How <is|does> {doc} <different|differ> from <the previous version|before|{since}>"
    - "What <changed|has changed|is new> since {since}"
    - "<Did|Has> {doc} <change|changed|been updated|been edited> <recently|>"
    - "What changed <about|regarding> {focus} in {doc}"
  compare:
    - "How do {doc} and {doc} differ"
    - "<Compare|Diff|Contrast> {doc} <and|with|to|against> {doc}"
    - "What <is the difference|are the differences> between {doc} and {doc}"
    - "How <is|does> {doc} <different|differ> from {doc}"
    - "What <changed|has changed|was changed> between {doc} and {doc}"
    - "<Differences|Changes|Diff> between {doc} and {doc}"
    - "What <changed|is new> from {doc} to {doc}"
    - "<Show|List|Show me|Tell me|Find> the <differences|changes> between {doc} and {doc}"
    - "{path} <vs|versus|vs.> {path}"
    - "<Can|Could> you <compare|diff> {doc} <and|with> {doc}"
    - "<Are|Is there any difference between> {path} and {path} <the same|identical|>"
    - "What's <different|new|changed> in {doc} compared <to|with> {doc}"
    - "<Compare|How do> {doc} and {doc} <differ|> <on|regarding|in terms of> {focus}"
    - "<Redline|Make a redline of|Run a comparison of> {doc} <against|and> {doc}"
  report:
    - "Write <a|me a|up a> <detailed|short|full|> report <on|about> {topic}"
    - "<Prepare|Produce|Draft|Create|Generate|Compile> a <report|research report|briefing|white paper> <for my manager|for the team|||> <on|about|covering> {topic}"
    - "<Can|Could> you <write|put together|prepare> a <report|briefing|detailed analysis> <on|of> {topic}"
    - "I <need|want|would like> a <full|thorough|comprehensive|> report <on|about> {topic}"
    - "<Research|Investigate> {topic} and write <a report|it up|up your findings>"
    - "<Do|Carry out|Run> <deep|in-depth|thorough> research <on|into> {topic}"
    - "<Write|Draft> <a literature review|an in-depth review|a briefing paper|a research memo> <on|of> {topic}"
    - "<Please|Now> <write|make|give me> a report <on|about> {topic} <with sources|for the board|with charts|>"
    - "<Give me|Put together|Do> <a deep dive|a full write-up|a dossier> on {topic}"
    - "<Report|A report|Research report|Full report> on {topic}, please"
    - "<Look into|Study|Analyse> {topic} and <produce|prepare|give me> a <report|written brief>"
    - "Write <up everything that we know|a long article|a thorough analysis> <about|on> {topic}"
  grid:
    - "For <each|every> {kind}, {ask}"
    - "<In|For> each {name} {kind}, {ask}"
    - "{ask} <in|for> <each|every> {kind}"
    - "<List|Give me|Show|Extract> the {field} <of|for|from> <each|every> {kind}"
    - "For each of the {kind}s, {ask}"
    - "<Go through|Check> <each|every> {kind} and tell me {ask}"
    - "Make a table of the {field} <of|in> <each|every> {kind}"
    - "<Per|By> {kind}, {ask}"
    - "{ask}, <contract by contract|document by document|for each of them|in all the contracts one by one>"
    - "<Across|From> all <the|our> {kind}s, <list|extract> each one's {field}"
    - "What is <each|every> {kind}'s {field}"
  other:
    - "<Research|Report|Review|Analysis|Briefing> <funding|grants|deadlines|templates|ethics board|staff|expenses|costs|approval>"
    - "{name} <policy|rules|process|contact|deadline|>"
    - "<How often|Why|When|Where> do <all the|all|so many> <engineers|people|teams|members> <meet|need visas|get paid>"
    - "<Is there|Do we have|Did anyone write> a <report|summary|briefing> <on|about> {topic}"
    - "<Who|What|When> is the <annual|quarterly|audit> report <for|due|about>"
    - "<Can I|How do I|Where do I> <get|download|request|order> a <credit report|copy of my report|report of my usage>"
    - "I <need|want|have> to <report|file a report about> <an accident|a scam|a change of address|a problem>"
    - "What does {doc} say about {focus}"
    - "According to {doc}, {ask}"
    - "In {doc}, {ask}"
    - "{ask} in {doc}"
    - "What is the {field} <in|of> {doc}"
    - "<Where is|Where can I find|Who wrote|Who owns|When did we sign|Who approved> {doc}"
    - "<Does|Did> {doc} <mention|cover|allow|include> {focus}"
    - "What is <our|the> {name} <policy|process|procedure>"
    - "How <do|can|should> I <write|file|submit|create|generate|run> <a report|an expense report|an incident report|a summary>"
    - "How do I report <a bug|harassment|an incident|a lost laptop|my hours|income>"
    - "<Who|When do I have to|Do I need to|Who has to> <writes|write|prepare|send> <the|a> <weekly report|summary|report> <on {topic}|>"
    - "What <should|must> <a|the> <report|summary|status report|executive summary> <contain|include|say>"
    - "Where <is|do I find|can I get> the <summary|report|overview> <of benefits|page|on {topic}|of my account>"
    - "What did the <report|study|audit> on {topic} <find|recommend|conclude>"
    - "How <do|can> I <change|update|edit> <my address|my password|{thing}|{doc}>"
    - "<Who|When|Why> <changed|can change|did they change|was> {doc}"
    - "How <much|> did {thing} change <last year|in 2022|between 2020 and 2021|over the quarter>"
    - "What <happens if|should I do when> <my address|my income|{thing}> changes"
    - "What <changes|is changing> <when I turn 65|after probation|if I move abroad|when I become a manager>"
    - "<Which|What> <has|is> <higher|more|larger|cheaper>, {thing} or {thing}"
    - "<Is|Was> {thing} <higher|lower|better|the same> <than|as> {thing}"
    - "What is the <total|average|highest|number of> <amount|salary|orders|age> <for|in> each <region|department|month|country|customer>"
    - "For each <region|department|year|product|student>, <how many orders are there|what is the total revenue|show the average price>"
    - "<Which|How many> {plural} <mention|are about|contain> {name}"
    - "<List|Show> {whole}"
    - "<Tell me about|Explain|Describe|What about|And> {thing}"
    - "What is {thing}"
    - "What are the <main|key> <risks|causes|benefits|drivers|requirements|steps> <of|for> {thing}"
    - "<Sum|Add up|Total|Sum up> the <amounts|sales|invoices|fees|hours> <by month|for 2021|in {path}|>"
    - "<Hello|Thanks|Thank you|Hi there|Good morning|Why|Say that again|Go on|Really>"
    - "How <do|can> I <compare|diff|summarize> <two branches|two files in git|a column in Excel|plans>"
    - "<Write|Draft> <an email|a message|a query|a poem> <about|for> {topic}"
    - "<Plot|Chart|Draw|Graph> {thing} <by month|over time|against {thing}>"
    - "<How many|Which> <rows|columns|pages> <are in|does> {path} <have|>"
    - "What does <section 4|clause 7.2|page 3|the last paragraph> of {doc} say"
    - "Is {doc} <still current|up to date|signed|binding>"
