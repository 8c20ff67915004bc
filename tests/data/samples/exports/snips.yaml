type: intent
name: book_repair
slots:
- name: broken
  entity: part
utterances:
- my [broken] squeak
- can you fix a [broken:part](puncture)
---
type: intent
name: opening_hours
utterances:
- what time do you shut
- open on Sundays?
---
type: entity
name: part
values:
- [brakes, stoppers]
