# Model-written examples for heads.py. In a template, <a|b> is a choice, {kind} a kind of document, {place} a word of
# a folder's or a file's name, and {text} what is looked for.
kinds: [documents, documents, documents, files, files, docs, pages, sources, notes, contracts, reports, PDFs, policies,
        invoices, emails, minutes, articles, spreadsheets, memos, manuals, papers, filings, slides, letters, guides]
places: [hr, finance, legal, clients, archive, "2024", "2023", Acme, engineering, Borealis, sales, board, onboarding,
         policies, projects, travel, markdown, PDF, Word, meeting, supplier]
texts: [GDPR, FIN-204, max_retries, Kubernetes, parental leave, force majeure, Acme Corp, Slack, overtime, HTTP/2,
        two-factor authentication, Mira Example, E-1042, asbestos, late fees, Project Falcon, ISO 27001, remote work,
        v2.3.1, Salesforce, net income, the cloud, indemnity, Bank of England, terms of service, "401(k)", Oslo, SLA]

inventory:
  list matches:
    - <which|what> {kind} <mention|mentions|contain|reference|name|cite|include|refer to> {text}
    - <which|what> of <the|my|our|these> {kind} <mention|mentions|contain|refer to|name> {text}
    - <which|what> {kind} <contain|have|use|include> the <word|term|phrase|text|string|name|code> {text}
    - <list|show|show me|give me|name> <all|all the|the|all of the> {kind} <that|which> <mention|contain|reference|name> {text}
    - <list|find|show|get> <all|all the|the|any> {kind} <mentioning|containing|referencing|naming|referring to> {text}
    - <find|list|show me> every <document|file|page|note|source> <that mentions|that contains|mentioning|with the word> {text}
    - in <which|what> {kind} <does|do> {text} <appear|occur|come up|show up>
    - in <which|what> {kind} is {text} <mentioned|named|referenced|used|cited>
    - <which|what> {kind} does {text} <appear|occur|come up|show up> in
    - <which|what> {kind} is {text} <mentioned|named|referenced> in
    - where is {text} <mentioned|referenced|named|cited>
    - where <does|do> {text} <appear|occur|come up> in <the|my|our> {kind}
    - where <do|does> <the|my|our> {kind} <mention|refer to|name> {text}
    - <do|does> any <of the|of my|of our|of these> {kind} <mention|contain|refer to|name> {text}
    - <do|does> any {kind} <mention|contain|refer to|name> {text}
    - does any <document|file|page|note|contract> <mention|contain|refer to> {text}
    - is {text} <mentioned|named|referenced> <anywhere|in any document|in any of the files|at all>
    - are there any {kind} <that mention|mentioning|containing|that contain|that refer to> {text}
    - "{kind} <that mention|mentioning|containing|with the word|that contain> {text}"
    - <which|what> {kind} <in|under|from> {place} <mention|contain|refer to|name> {text}
    - <which|what> {place} {kind} <mention|contain|refer to|reference> {text}
    - <which|what> {kind} in the {place} <folder|directory> <mention|contain|name> {text}
    - <list|find|show> <all|the> {place} {kind} <mentioning|that mention|containing> {text}
    - <can|could> you <list|tell me|show me> <which|what> {kind} <mention|contain|refer to> {text}
    - I <need|want|would like> <a list of the|all the|to see the> {kind} <that mention|mentioning|containing> {text}
    - <which|what> <document|file|page> <mentions|names|references> {text}
    - <which|what> {kind} <have|has> {text} in <them|their text>
    - <find|list|show> <all|every> <mentions|occurrences|references> of {text}
    - <which|what> {kind} <make|have> <a|any> <mention of|reference to> {text}
    - search <for|all the files for|the documents for> <every mention of|all occurrences of|the word> {text}
    - tell me <which|what> {kind} <mention|bring up|name> {text}
  count matches:
    - how many {kind} <mention|contain|reference|name|refer to|cite> {text}
    - how many of <the|my|our|these> {kind} <mention|contain|refer to> {text}
    - how many {kind} <contain|have|use|include> the <word|term|phrase|text|name> {text}
    - in how many {kind} <does|do> {text} <appear|occur|come up>
    - in how many {kind} is {text} <mentioned|named|used>
    - how many {kind} does {text} <appear|occur|show up> in
    - <count|count the|count all> {kind} <that mention|mentioning|containing|that contain> {text}
    - <what is|what's|give me> the number of {kind} <that mention|mentioning|containing> {text}
    - how many times is {text} <mentioned|named|referenced>
    - how <many times|often> does <the word|the term|the name> {text} <appear|occur>
    - how many {kind} <in|under|from> {place} <mention|contain|name> {text}
    - how many {place} {kind} <mention|contain|refer to> {text}
    - how many {kind} are there <that mention|mentioning|containing> {text}
    - how many <mentions|occurrences> of {text} are there
  list all:
    - <which|what> {kind} <are there|do you have|do we have|do I have|are available|are indexed|can you see|can I see>
    - <list|show|show me|name|give me> <all|all the|the|all my|all your|all of the|your|our> {kind}
    - <list|show> {kind}
    - <which|what> {kind} are in <this|the|my|your> <folder|library|index|collection|directory>
    - <which|what> {kind} are <in|under> {place}
    - <which|what> {kind} are in the {place} <folder|directory>
    - <list|show me> <all|the|all the> {kind} <in|under|from> {place}
    - <list|show me> <all|the|all the> {place} {kind}
    - <give me|can I get|I want|show me> a list of <all|the|all the|your> {kind}
    - <which|what> {kind} <have you indexed|have been indexed|did you read|can you search|do you know about|exist>
    - <which|what> {place} {kind} <are there|do we have|do you have>
    - <can|could> you list <all|the|all the> {kind} <you have|in this folder|for me|please>
  count all:
    - how many {kind} <are there|do you have|do we have|do I have|are indexed|can you see|exist|are available>
    - how many {kind}
    - how many {kind} are there <in total|altogether|in all|here>
    - how many {kind} are <in|there in> <this|the|my|your> <folder|library|index|collection|corpus|knowledge base>
    - how many {kind} does <this|the> <folder|library|index|collection> <have|hold|contain>
    - how many {kind} are <in|under|there in> {place}
    - how many {kind} are in the {place} <folder|directory>
    - how many {place} {kind} <are there|do we have|do you have>
    - <what is|what's|tell me|give me> the <number|total number|count> of {kind}
    - <count|count the|count all the|count my> {kind}
    - how many {kind} <have you indexed|have been indexed|did you read|can you search|have I got|are loaded>
    - <number|total number> of {kind} in <this|the> <folder|library>
  other:
    - how many {kind} <must|should|do|can> I <bring|submit|sign|upload|attach|keep|send|provide> for {text}
    - how many {kind} <are|were> <required|needed|allowed|accepted|signed|sent|rejected|paid|overdue|approved> for {text}
    - how many {kind} <are|were> <required|needed|allowed|overdue|unpaid|missing|approved|signed|late|lost|destroyed>
    - how many {kind} <can|may|must> <I|we|a user|an employee> <upload|store|open|print|share|attach> <at once|a day|per month>
    - how many {kind} does {text} <support|allow|need|require|accept|store|process|produce|publish>
    - how many {kind} <did|has> {text} <write|publish|send|sign|file|receive|issue>
    - how many {kind} <are there in|are in|make up> <a|an|each|one> <application|batch|release|package|claim|tender>
    - how many <pages|words|sections|chapters|clauses|tables> <does|do> the {place} <report|contract|manual|policy> have
    - how many <days|people|hours|users|weeks|employees|orders|customers|offices|levels> <are there|do we have|do I have>
    - how many <days|people|hours|users|items|products> <are there in|are in|does it take for> {text}
    - <which|what> {kind} <do|should|must|will> I <need|bring|submit|sign|fill in|keep|read|provide> for {text}
    - <which|what> {kind} are <required|needed|accepted|valid|necessary|acceptable> <for|as proof of|under> {text}
    - <which|what> {kind} <must|should|can> be <kept|signed|encrypted|shredded|shared|approved|archived|deleted>
    - <which|what> {kind} does {text} <create|need|read|write|support|require|generate|ignore|accept>
    - <which|what> {kind} <prove|show|establish> <my identity|my address|eligibility|income>
    - <which|what> {kind} <expire|are due|were signed|were updated|end|changed> <in March|this year|last week|soon>
    - <which|what> <file|document|image> <formats|types|sizes> <are supported|can I upload|does it accept>
    - <which|what> <file|document|page|section> <explains|describes|sets|defines|configures|controls> {text}
    - <which|what> <products|foods|plans|packages|teams|countries|regions|services> <contain|include|have|use|support> {text}
    - what <do|does> the {kind} say about {text}
    - what does the {place} <contract|policy|report|file|document> <say about|mention about|require for> {text}
    - <what|which> <risks|dates|amounts|people|reasons|benefits|steps> <are mentioned|are named|are listed> in {text}
    - <who|what> is <mentioned|named|listed> in the {place} {kind}
    - why <does|did> the <report|contract|author|letter> mention {text}
    - <should|must|can|do> I mention {text} <in my application|to my manager|on the form|in the report>
    - what <must|should|does> <the|a|an|each> <report|contract|invoice|file|document> <contain|include|mention>
    - where <is|are|can I find|do I find|do I get> {text}
    - where <are|do I put|do I send|should I store|can I upload> <the|my|our> {kind}
    - where is {text} <stored|located|configured|based|defined|kept|installed|used>
    - where does {text} <store|keep|write|save> its {kind}
    - how <do|can> I <list|count|find|search|delete|upload|share|open> <all|the|my> {kind} <in|with|using> {text}
    - how <long|often> <are|must|should> {kind} be <kept|reviewed|stored|updated>
    - how <many times|often> <can|may|must|should> I <use|change|renew|claim|request> {text}
    - how <many times|often> does {text} <run|retry|happen|meet|occur|fail>
    - <list|show me|give me|name> the <steps|benefits|requirements|rules|options|holidays|risks> <for|of> {text}
    - list the {kind} <needed|required|I need|to bring> for {text}
    - <summarise|summarize|compare|explain> <the|all the|these> {kind} <about|on> {text}
    - what is the <maximum|minimum|largest allowed> number of {kind} <for|in|per> {text}
    - <is|are> {text} <allowed|covered|required|available|included|supported>
    - does {text} <contain|include|have|need> <any|the> {kind}
    - <what is|who is|tell me about|explain> {text}
    - when does {text} <appear|show up|occur>

notices:
  notice:
    - this <page|document|policy|guide|article|procedure|manual|tutorial|standard|specification> is <now|> {status}
    - this <page|document|policy|guide|procedure|handbook|version> has been {status}
    - this <page|document|policy|guide|procedure> <is|has been|was> <superseded|replaced> by {text}
    - this <page|document|policy|guide> is {status} and <is no longer maintained|will be removed|should not be used>
    - this <page|document|policy|guide> is {status}<,|;|:> <see|use|please refer to|read> {text} instead
    - "<note|warning|important|notice|caution>: this <page|document|policy|guide|content> is {status}"
    - "{status}<:|.| -> <see|use|please use|refer to> {text} <instead|>"
    - "{status}<:|.| -> <do not use|kept for reference only|no longer in force|for historical purposes>"
    - <superseded|replaced> by {text}
    - "{status} <as of|on|since> <March 2024|1 January 2023|2022-06-30|version 3>"
    - <the information|the content|the guidance|the advice> <on this page|in this document|below|here> is {status}
    - <these|the following> <instructions|guidelines|rules|docs> are {status}
    - you are <reading|viewing|looking at> <an|a> {status} <version of this page|version of the documentation|document>
    - this <policy|guidance|procedure|document> was {status} <on|in> <1 May 2021|June 2020|2019>
    - this <page|document|policy|guide> <is|has been|was> <superseded|replaced> by <a newer one|the new policy|a later version|the current guide>
    - "<deprecated|obsolete|outdated>: <use|see|go to> the <new|current|v3|latest> <page|guide|client|docs> <instead|>"
    - please note that this <page|document|policy> <is|has been> {status}
  other:
    - this <page|document|policy|guide|section> <lists|describes|covers|explains> {status} <features|options|items|records|APIs>
    - this <page|document|policy|guide> explains how <documents|records|files|devices|pages> are {status}
    - the {text} <option|parameter|flag|method|field|setting|endpoint|function|form> <is|has been|was> {status}
    - the {text} <option|parameter|method|command> <is|was> <replaced|superseded> by {text}
    - this <parameter|option|method|flag|field|argument|setting> is {status}
    - this <policy|document|agreement|version|guide> <replaced|superseded|has replaced> <the earlier one|the 2019 policy|all previous versions>
    - <the previous|the old|the earlier|the 2020|any earlier> <policy|version|guide|agreement> <is|has been|was> {status}
    - <all previous|earlier|older> <versions|policies|editions> are <superseded|replaced> by this <document|policy|one>
    - <laptops|filters|batteries|badges|servers|keys|tyres|passwords> <are|must be|should be> {status} <every three years|when lost|annually|after use>
    - <records|emails|projects|tickets|channels|logs|repositories> are {status} after <30 days|a year|they close>
    - "{status} <employees|staff|members|equipment|applications|accounts|features|products> <may|must|can> <keep|be|get> {text}"
    - <an offer|an application|consent|a complaint|a request|money> <can|may> be {status} at any time
    - <if|when|once> <this|a|the> <page|policy|document> is {status}, <tell the owner|update the index|it moves>
    - this <policy|document|agreement> <applies|remains in force|is valid> until it is {status}
    - <he|she|the director|the chair|the company> <retired|was replaced|had retired> in <2019|March|1987>
    - how to <find|restore|remove|handle|migrate from> {status} <files|pages|features|instances|packages>
    - "{status} <features|APIs|options|items|projects|versions|instance types>"
    - do not <use|rely on> {status} <software|browsers|ciphers|equipment|forms>
    - <please report|tell us about|let us know of> any {status} <pages|information|links|content>
    - <fixed|removed|updated> <a|the|some> {status} <links|dependency|calls|example>
