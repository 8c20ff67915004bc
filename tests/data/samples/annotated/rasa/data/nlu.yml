version: "3.1"
nlu:
- intent: book_repair
  examples: |
    - fix my [stoppers](part:brakes)
- intent: not_written_yet
- intent: out_of_scope/other
  examples: |
    - who won the match
- synonym: brakes
  examples: |
    - stoppers
- lookup: part
  examples: |
    - brakes
- regex: order
  examples: |
    - BK-[0-9]{5}
