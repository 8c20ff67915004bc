version: "3.1"
nlu:
- intent: book_repair
  examples: |
    - please fix my [brakes](part) on [Monday](day)
    - can I book a repair for [Friday](day)
    - my [seat](part:saddle) is broken and needs mending
    - I need a mechanic for my [chain](part)
    - book a repair under policy POL-4471
- intent: track_order
  examples: |
    - where is my order
    - has my parcel been shipped
    - track the order [BK-12345](order_number)
    - when will my delivery arrive
- intent: faq/hours
  examples: |
    - when do you open
    - what are your opening hours
    - what time do you close
- intent: faq/address
  examples: |
    - where is the shop
    - what is your address
    - how do I get to your store
- lookup: part
  examples: |
    - mudguard
- regex: order_number
  examples: |
    - BK-[0-9]{5}
