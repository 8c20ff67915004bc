responses:
  utter_greet:
  - text: Hello
  utter_out_of_scope/other:
  - text: I only know about bicycles.
    buttons:
    - title: "1"
      payload: /book_repair
  - custom: {stars: 2, shown: true}
