# Model-written and model-labelled statements, each with questions that it answers with yes, with no, or leaves open.
- text: "Protocols: The gateway speaks MQTT 3.1 and AMQP, over TCP or WebSockets."
  entailed: ["Does the gateway support AMQP?", "Can I connect over websockets?"]
  open: ["Does the gateway support kafka?", "Can I connect over bluetooth?"]
- text: "Expenses: The firm does not reimburse fines or parking tickets."
  denied: ["Will the firm pay my speeding fine?", "can I expense a parking ticket"]
  open: ["Does the firm reimburse taxi fares?"]
- text: "Visitors: Guests may use the canteen if an employee accompanies them."
  entailed: ["Can I take a visitor to the canteen?"]
  denied: ["Can guests use the canteen on their own?"]
  open: ["Can guests use the gym?", "Is the canteen free?"]
- text: "Snapshots: You can't delete a snapshot that is being copied."
  denied: ["Can I delete a snapshot while it is being copied?"]
  open: ["Can I share a snapshot with another account?", "Are snapshots encrypted?"]
- text: "Backups: Backups run every night and are kept for 35 days."
  entailed: ["Are backups taken daily?", "Is there a nightly backup?"]
  denied: ["Are backups kept forever?"]
  open: ["Are backups stored offsite?"]
- text: "Firearms: Weapons of any kind are prohibited on the premises."
  denied: ["Can I bring a knife to the premises?", "Are weapons allowed at work?"]
  entailed: ["Are weapons banned on the premises?"]
  open: ["Is smoking prohibited on the premises?"]
- text: "Dress: There is no dress code, so wear what is comfortable."
  denied: ["Is there a dress code?", "Do I have to wear a suit?"]
  entailed: ["Can I wear comfortable clothes?"]
  open: ["Does the company pay for work clothes?"]
- text: "Threads: A session is safe to share between threads, but not between processes."
  entailed: ["Is a session thread safe?"]
  denied: ["Can I share a session between processes?"]
  open: ["Can a session be pickled?"]
- text: "Redirects: By default the client does not follow redirects. Pass follow=True to turn this on."
  denied: ["Are redirects followed by default?"]
  entailed: ["Can I make the client follow redirects?"]
  open: ["Does the client cache responses by default?"]
- text: "Renewals: Library cards expire after three years and can be renewed online or at any branch."
  entailed: ["Can I renew my library card online?", "Do library cards expire?"]
  denied: ["Do I have to go to a branch to renew my card?"]
  open: ["Is there a fee for renewing a card?"]
- text: "Eligibility: Only permanent employees are eligible for the pension plan."
  denied: ["Can temporary staff join the pension plan?", "Are contractors eligible for the pension?"]
  entailed: ["I am a permanent employee. Can I join the pension plan?"]
  open: ["Are permanent employees eligible for a bonus?"]
- text: "Small claims: You may not be represented by a lawyer at the hearing."
  denied: ["Can my attorney represent me at the hearing?"]
  open: ["Can I bring an interpreter to the hearing?", "Do I need a lawyer for a divorce?"]
- text: "Export: Reports can be exported as:\n- CSV"
  entailed: ["Can I export a report to CSV?"]
  open: ["Can I import data from CSV?", "Can reports be exported as slides?"]
- text: "Laptops: Do not install the following on a company laptop:\n- Torrent clients"
  denied: ["Can I install a torrent client on my laptop?", "Are torrent clients allowed?"]
  open: ["Can I install games on my laptop?"]
- text: "Keywords: These words are reserved and cannot be used as column names:\n- SELECT"
  entailed: ["Is select a reserved word?"]
  denied: ["Can I use select as a column name?"]
  open: ["Is customer a reserved word?"]
- text: "Vaccines: Mild side effects such as a sore arm or fever are common, and pass in a few days."
  entailed: ["Can the vaccine give me a fever?", "Are side effects common?"]
  denied: ["Are the side effects permanent?"]
  open: ["Is the vaccine safe in pregnancy?"]
- text: "Remote work: Employees are welcome to work from home, and need no approval to do so."
  entailed: ["Am I allowed to work remotely?"]
  denied: ["Do I need my manager's approval to work from home?"]
  open: ["Can I work from another country?", "Will the company pay for my home internet?"]
- text: "Holidays: Unused days are forfeited at the end of the year."
  denied: ["Do my unused days roll over to next year?", "Can I keep my leftover holiday?"]
  entailed: ["Do I lose unused days at the end of the year?"]
  open: ["Can I buy extra holiday?"]
- text: "Encryption: All data is encrypted at rest with AES-256."
  entailed: ["Is my data encrypted at rest?", "Is stored data encrypted?"]
  open: ["Is data encrypted in transit?", "Can I bring my own encryption key?"]
- text: "Badges: All staff must wear their badge at all times on site."
  entailed: ["Do I have to wear my badge?", "Is a badge required on site?"]
  denied: ["Is wearing a badge optional?"]
  open: ["Do I have to pay for a lost badge?"]
- text: "Training: Attendance at the Friday talks is optional."
  denied: ["Do I have to go to the Friday talks?", "Are the Friday talks mandatory?"]
  entailed: ["Can I skip the Friday talks?"]
  open: ["Are the Friday talks recorded?"]
- text: "Plans: The free plan includes email support. Phone support is available only on paid plans."
  entailed: ["Does the free plan come with email support?"]
  denied: ["Do I get phone support on the free plan?"]
  open: ["Does the free plan include an API?"]
- text: "Campgrounds: Dogs are allowed in the campground on a leash, but not on the trails."
  entailed: ["Can I take my dog camping there?"]
  denied: ["Can my dog come on the trails?"]
  open: ["Are campfires allowed in the campground?"]
- text: "Replicas: When you restart a node it keeps its address and its attached disks."
  entailed: ["Does a node keep its address after a restart?"]
  denied: ["Does a node lose its disks when it is restarted?"]
  open: ["Am I billed while a node restarts?"]
- text: "Tagging: The following command adds a tag to the specified image."
  entailed: ["Can images be tagged?"]
  open: ["Can an image be tagged at creation?", "Are tags case sensitive?"]
- text: "Refunds: Tickets are non-refundable, though they can be transferred to another person."
  denied: ["Can I get my money back for a ticket?"]
  entailed: ["Can I give my ticket to a friend?"]
  open: ["Can I change the date of my ticket?"]
- text: "Platforms: The desktop app runs on Windows and macOS."
  entailed: ["Does the app work on a Mac?"]
  open: ["Does the app run on android?", "Is the app faster on Windows?", "Does the app work offline?"]
- text: "Gifts: Never accept cash from a supplier."
  denied: ["May I take cash from a supplier?"]
  open: ["Can I accept a lunch from a supplier?", "Can I pay a supplier by card?"]
- text: "Side jobs: Outside work is permitted so long as it does not interfere with your duties."
  entailed: ["Can I have a second job?", "Is it ok to do outside work if it doesn't interfere?"]
  open: ["Can I use my work laptop for a side job?"]
- text: "Meals: The allowance does not cover tips, which can be claimed separately."
  entailed: ["Can I claim tips on top of the allowance?"]
  denied: ["Does the allowance cover tips?"]
  open: ["Does the allowance cover wine?"]
- text: "Filing: If you file late, you may be charged a penalty and interest."
  entailed: ["Is there a penalty for filing late?"]
  open: ["Will I go to prison if I file late?", "Can I get an extension to file?"]
- text: "Indexes: We recommend that you do not disable automatic statistics."
  denied: ["Should I turn off automatic statistics?", "Is it recommended to disable automatic statistics?"]
  open: ["Should I rebuild indexes regularly?"]
- text: "Storage: Legacy disks have these limits:\n- Doesn't support resizing."
  denied: ["Can legacy disks be resized?", "Do legacy disks support resizing?"]
  open: ["Do legacy disks support encryption?"]
- text: "Voting: You can register to vote online, by mail or in person."
  entailed: ["Is online voter registration available?", "Can I register by post?"]
  open: ["Can I vote online?", "Is registering online quicker?"]
- text: "Insurance: The health plan covers spouses and children from the first day of employment."
  entailed: ["Is my wife covered by the health plan?", "Are my kids covered?"]
  denied: ["Is there a waiting period for health cover?"]
  open: ["Does the health plan cover dental work?", "Are my parents covered by the health plan?"]
- text: "Licence: The library is released under the MIT licence and may be used in commercial products."
  entailed: ["Can I use the library commercially?"]
  open: ["Is commercial support available?", "Does the library collect telemetry?"]
- text: "Async: Streaming uploads are not yet supported by the async client."
  denied: ["Does the async client support streaming uploads?"]
  open: ["Does the async client support proxies?", "Does the sync client support streaming downloads?"]
- text: "Office: The office is closed on the following days:\n- New Year's Day"
  entailed: ["Is the office closed on New Year's Day?"]
  denied: ["Is the office open on New Year's Day?"]
  open: ["Is the office closed on election day?"]
- text: "Shuttle: Rides are free of charge for veterans with an appointment."
  denied: ["Do veterans have to pay for the shuttle?"]
  entailed: ["Is the shuttle free for veterans?"]
  open: ["Can my family ride the shuttle?", "Does the shuttle run on weekends?"]
- text: "Passwords: Passwords should not be shared with anyone, including IT staff."
  denied: ["Can I give my password to IT?", "Is it ok to share my password with my manager?"]
  open: ["Do I have to change my password regularly?"]
- text: "Earthquakes: Strong shaking can trigger landslides, fires and tsunamis."
  entailed: ["Can an earthquake cause a tsunami?", "Do earthquakes cause other hazards?"]
  open: ["Can earthquakes be predicted?"]
- text: "Tenants: A landlord can sue a tenant for unpaid rent."
  entailed: ["Can my landlord sue me if I don't pay the rent?"]
  open: ["Can my landlord raise the rent?", "Can I sue my landlord for my deposit?"]
- text: "Limits: Quota | Adjustable\nQuota: Projects per account, Adjustable: No"
  denied: ["Is the quota of projects per account adjustable?"]
  open: ["Is the quota of users per project adjustable?"]
- text: "Resources: Resource: Volume, Supports tags: Yes, Supports sharing: No"
  entailed: ["Do volumes support tags?"]
  denied: ["Does a volume support sharing?"]
  open: ["Does a volume support replication?"]
