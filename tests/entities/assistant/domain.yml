# A model-written assistant.
version: "3.1"
intents: [book_repair, track_order, faq, affirm]
entities: [part, day, order_number]
slots:
  day:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: day
responses:
  utter_booked:
  - text: Booked for {day}.
  utter_sorry:
  - text: Sorry?
  utter_faq/hours:
  - text: We are open from nine to five.
  utter_faq/address:
  - text: We are at the old mill.
