version: "3.1"
rules:
- rule: book
  steps:
  - intent: book_repair
  - action: utter_booked
- rule: answer a question
  steps:
  - intent: faq
  - action: utter_faq
- rule: fall back
  steps:
  - intent: nlu_fallback
  - action: utter_sorry
