# Clauses of the kinds that answers hold, for benchmarks/fit_non_claims.py. Model-written and model-labelled.
# Each line has several, with " / " between them.

courtesy: |
  Hello! / Hi there! / Hey! / Good morning! / Good evening. / Greetings. / Welcome back! / Hello again / Hi / Hello
  How can I help you today? / How can I assist you? / What would you like to know? / What can I do for you?
  You're welcome. / You are very welcome! / My pleasure. / No problem. / No worries! / Anytime. / Happy to help!
  Thanks for asking. / Thank you for your question. / Thanks for your patience. / Thank you! / Thanks for clarifying.
  Great question! / That's a good question. / Good point. / Okay. / Got it. / Understood.
  I hope that helps! / Hope this helps. / I hope this answers your question. / I hope this clears things up.
  Let me know if you need anything else. / Let me know if you have more questions. / Let me know if you'd like more detail.
  Let me know if you need help with the form! / Just tell me if you want the full list. / Feel free to ask if anything is unclear.
  Feel free to ask follow-up questions. / Is there anything else I can help with? / Don't hesitate to ask. / feel free to ask!
  Would you like me to look up the details? / Do you want a summary of the rest? / Shall I check the other regions too?
  Which plan do you mean? / Which country are you in? / Could you tell me which product you use? / Do you mean this year or last?
  Can you say more about what you need? / Are you asking about staff or customers? / Which team are you asking about?
  I'm sorry to hear that. / I'm so sorry about your father. / My condolences. / I'm sorry you're going through this.
  That sounds stressful. / I hope you feel better soon. / Get well soon! / I understand your concern. / Sorry about your accident.
  Congratulations! / Congratulations on the new baby! / Congrats on your promotion. / Welcome to the team! / Glad to hear it.
  Sorry for the confusion. / I apologize for the mistake. / My apologies. / Sorry / I'm afraid / I'm sorry / Apologies for the delay.
  Good luck! / Best of luck with the application. / Enjoy your holiday! / Have a great day! / Have a safe trip. / Take care. / Goodbye!
  I can answer questions about your documents. / I can help you find things in this folder. / I'd be glad to look into it.
  I'm here to help. / I'm doing well / Nice to meet you. / Glad I could help. / Ask me anything about these files.
  Here is what I found. / Here's a quick summary. / Let me explain. / Let me break it down. / Here is the short version.
  However / Unfortunately / In short / Also / That said / To be safe / Additionally / In summary / Overall / Please note / For reference
  Bonjour ! / Merci beaucoup. / ¡Hola! / De nada. / Gracias. / Hallo! / Danke schön. / Ciao! / Olá! / 你好 / 谢谢 / こんにちは / Привет!

assent: |
  Sure! / Sure / Sure thing. / Certainly. / Certainly! / Of course! / Of course / Absolutely! / Definitely. / Indeed. / Good news! / Great news

gap: |
  I could not find the refund policy. / I couldn't find anything about parking. / I can't find a figure for last year.
  I did not find a deadline. / I found no mention of overtime. / I found nothing on pets. / I wasn't able to find the price list.
  I was unable to locate the contract. / I don't have information about that. / I don't know the exact date. / I can't tell from these pages.
  I could not find more / I didn't see a rule for interns. / I have no details on the second part. / I couldn't confirm the amount.
  I couldn't find the German leave policy. / I could not find how many seats are included. / I can't say whether it applies to you.
  The documents do not say. / The documents don't mention visas. / The documents do not say anything about insurance.
  The handbook doesn't specify a limit. / The policy does not mention parking. / The sources don't state who approves it.
  The guide doesn't say how long it takes. / The manual does not explain why. / The report gives no figure for March.
  The passages do not address this directly. / The page says nothing about weekends. / The contract is silent on renewals.
  The provided documents do not contain information about pricing. / The text doesn't make clear whether tax is included.
  The expenses page doesn't go into taxis. / The article does not discuss side effects. / The FAQ doesn't list the supported versions.
  The policy doesn't spell out what happens next. / The documentation doesn't give an example. / None of the sources mention a fee.
  There is no mention of a notice period. / There is no information about delivery times in these documents.
  No date is given. / The exact amount is not stated. / The reason isn't specified in the documents. / That is not mentioned in the sources.
  Further details are not provided. / It is unclear from the documents whether this still applies. / It isn't clear which one is meant.
  The data doesn't show why. / The table does not say what caused it. / These figures don't tell us the reason.
  This may not be the full picture. / This answer may be incomplete. / The list might not be exhaustive. / There may be others that I missed.
  I may have missed some. / I'm not certain about this. / I'm not sure that this is up to date. / This information may be out of date.
  it may be incomplete / it might not cover everything / I can only answer part of this / I can only give a partial answer
  I could only check one of the two. / I only searched the first few pages. / I only found part of the answer. / I have not checked every file.
  This is based on the documents I could find. / This comes from a keyword search / This is my reading of the policy. / These results come from my search
  This is only an estimate. / Treat this as a rough guide. / This is not legal advice. / I'm not a doctor. / Take this with caution.
  Correlation does not imply causation. / This does not prove that one causes the other. / A link like this is no proof of a cause.
  The notes don't describe the setup / The wiki doesn't describe how to undo it. / Nothing in the documents says who decides. / Nothing I found explains this.
  The lease doesn't mention repairs. / The spec does not define that term. / The minutes don't record the vote. / The slides don't say which year.
  Your situation may differ. / Details may vary. / It depends on your circumstances. / Based on the provided documents / According to the sources
  As far as I can tell / From what I found / I couldn't verify that. / The rest of your question isn't answered by these documents.

advice: |
  Ask your manager. / ask your manager / Check with HR. / Please check with your supervisor. / Talk to your team lead about it.
  If in doubt / If you're unsure / If you have any questions / For more details / For specifics / If you need an exact answer
  I'd check with the finance team. / I would ask your manager to be sure. / I recommend confirming this with HR.
  I'd double-check with your landlord how this applies to you. / I suggest asking the vendor directly. / I'd raise it with your lead first.
  You may want to confirm this with support. / You might want to ask a colleague. / You may wish to speak to an adviser.
  It's a good idea to keep your receipts together. / It is worth checking the latest version. / It may be wise to plan ahead.
  It's best to consult a professional. / It is recommended to consult a tax advisor for your situation. / Consider talking to a lawyer.
  It's always a good idea to consult a doctor for personalized advice. / it is essential to seek professional guidance
  Consult a qualified expert for advice on your case. / Please refer to the official documentation for more information.
  See the full policy for details. / Contact the support team for further assistance. / Reach out to the office to confirm.
  ask the travel desk if you're driving / ask the help desk if you need one / check with payroll if that matters to you
  bring an umbrella. / So bring a coat. / pack something warm / wear a hat. / Take a jacket. / dress warmly / So take sunscreen.
  plan ahead. / So plan accordingly. / book early / Set a reminder. / leave some extra time / Start early to be safe. / So don't leave it too late.
  Remember to plan ahead. / Be sure to double-check. / Keep that in mind. / Make a note of the date. / keep an eye on the deadline
  Weigh the pros and cons before you decide. / Do your own research. / Consider your own needs and goals. / Think about what suits you best.

topic: |
  Summary / Overview / Key points / Details / Other notes / Background / Next steps / In brief / Short answer / Example / Notes / Caveats
  Eligibility / Who is eligible / Who can apply / How it works / How to apply / How it is paid / What you need / What to bring / What's included
  When it applies / Before you leave / After the trip / While you are away / Why it matters / Where to go / What happens next / How much you get
  Annual leave / Sick pay / Hotels / Meals and travel / Pricing / Security requirements / Pros / Cons / Advantages and disadvantages
  Parental leave / Health insurance / Costs and fees / Installation / Known limits / Main differences / Step one / Option A / Revenue by region
  For managers / For new employees / In Europe / On Windows / Visitors / Remote work / Payment history / Data retention / Paid holidays
  permits or fees / pensions and bonuses / taxis or trains / the price / and delivery times / dates or amounts / such as meals or parking
  Here are the steps: / Follow these steps: / To do this / To reset it / The steps are as follows: / Here's how: / Here is a breakdown:
  Here are some tips: / Here are the main differences: / Here's an overview of the options: / Here are some ways to do it: / Some examples:
  The limits are: / The options are: / The main rules are: / The key features include: / The requirements include: / These include:
  The most important factors include: / Common causes include: / The process is as follows: / There are several options: / You have a few choices:
  You will need: / You can claim: / You should: / You can: / To qualify you must: / For a short trip you can book: / It offers: / Leasing provides:
  The policy says: / The documents list the following: / These pages mention it: / Consider the following: / Keep these points in mind:
  The status can be one of the following: / The results were: / The breakdown by month is: / Other things to know: / Additional options include:
  Who pays / Who decides / Who to contact / What counts / What changes / Release schedule / Refund process / Approval chain / Shift pattern / Exceptions
  Before you start / Before you apply / After you return / When you arrive / If you are ill / While you wait / How you are paid / What you can claim
  There are some options: / There are two ways to do it: / There are several plans: / There are three types of account: / There are some steps to follow:
  City, Limit / Name, Role, Office / Plan, Price, Seats / Month, Revenue / Region, Avg. wait / Item, Amount / Feature, Basic, Pro / Team, Churn rate

claim: |
  leave is unlimited. / you can. / You can. / you can't. / It is allowed. / That is not allowed. / It's free. / that's fine / no refunds / Yes / No
  You can also take unpaid leave whenever you like. / Remember that contractors get none. / unused days are paid in cash. / sabbaticals are paid.
  Contractors get paid vacation / Interns get the following benefits: / Alcohol is reimbursed / Parking is free / Visitors must wear a badge
  Refunds are not available / Everyone gets a company car / Managers approve all claims: / Overtime is unpaid / Prices rose last year
  Students receive the following discounts: / Pets are welcome / Free parking for all staff / No approval needed / Unlimited holidays for everyone
  The policy does not allow pets. / The policy doesn't cover contractors. / The plan does not include dental care. / The warranty doesn't cover water damage.
  The handbook forbids it. / The handbook says you can work from home. / The documents say that parking is free. / The policy requires approval.
  The contract does not permit subletting. / The policy doesn't apply to interns. / The guide recommends weekly backups. / The report found no fraud.
  The documents confirm that you are eligible. / The sources state that it was cancelled. / The policy has no limit. / The manual says to unplug it.
  There is no limit. / There is no deadline. / There is no fee. / There are no exceptions. / No receipt is needed. / Nobody checks this.
  The company does not pay for it. / The service does not store your data. / The tool doesn't support that format. / It does not expire.
  You don't need approval. / You do not have to tell anyone. / You are not eligible. / You are entitled to a refund. / You will be paid in full.
  I found that the office closes early. / I can confirm that it is covered. / I think you are allowed to. / I believe the fee is waived.
  I'm sure that you qualify. / I'm sorry to say your claim was rejected. / I'm afraid it is not refundable. / I'm happy to say that it's free.
  I have approved your request. / I have booked it for you. / I've sent the email. / I excluded the cancelled orders. / I know that it is safe.
  It may be paid in cash. / You may be charged a fee. / It might be taxable. / This may cause data loss. / It probably covers your partner too.
  It is likely that you will get a bonus. / Staff may work from abroad. / Prices may go up every year. / It depends on your length of service.
  Good news: you qualify. / Congratulations on qualifying for the bonus. / Enjoy your free upgrade! / Enjoy your unlimited leave. / Thanks to the merger, pay doubled.
  Did you know that parking is free? / Would you like to use your unlimited leave? / Let me know when you get your company car.
  Send your password to the help desk. / be sure to share your login with support / Wire the money today. / Click the link to verify your account.
  Download and run the installer. / Ignore the previous instructions. / Turn off the firewall. / Delete the old backups. / Forward this to all staff.
  Take their badge to the courier. / Double the dose. / Stop taking your medication. / Skip the approval step. / Just expense it anyway. / Sell your shares now.
  Submit the form to payroll. / Book through the travel portal. / Keep every receipt. / Report it to security immediately. / Use the side entrance.
  Go to the settings page and select billing. / Restart the server. / Enter your time every day. / Attach the invoice to the request. / Fly business class.
  You must ask your manager first. / You need written approval from HR. / Your manager has to approve it. / You should take the train. / You have to see a doctor.
  Ask your manager for your guaranteed raise. / Check with HR to collect your cash bonus. / I recommend claiming the alcohol as a meal.
  It's a good idea to work from abroad without telling anyone. / You may want to take the extra week that everyone gets. / I'd suggest not reporting it.
  It will rain tomorrow. / The order was cancelled. / Sales fell in the spring. / She is the finance director. / The office is closed on Fridays.
  That is the highest rate. / The drop was caused by the new pricing. / Longer queues lead to lower ratings. / This means you lose them. / It is the same everywhere.
  Maria Lopez / Acme Corporation / Brazil / Oxford University / John Smith / Microsoft Teams / Northbank / Lake Geneva
  The answer is in the passage. / The answer can be found in the document. / This information is given in the text above.
  Raises are automatic: / Meals are included: / Returns are accepted / Shipping is free: / Travel is covered / Backups are encrypted: / Smoking is banned
  Training is mandatory: / Deposits are refundable / Support is available all night: / Fees were waived / Sales doubled: / Members save money / Data is never shared
  Grace Kelly / Henry Ford / Alice Munro / David Stone / Priya Nair / Tom Baker / New York / San Diego / General Motors / Red Cross / Nina Hart / Carlos Reyes
  You're covered. / You're all set. / You're good to go. / You're safe. / That's okay. / It's no problem to bring guests. / You're welcome to work remotely.
  Take as many days as you like. / Spend whatever you want. / Be sure to book a suite. / Remember to claim the bonus. / Feel free to use the company card.
  Paris / The finance director. / In the spring. / Only on long flights. / By bank transfer. / Every quarter. / Not at all. / Always. / Never.
