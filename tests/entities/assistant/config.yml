recipe: default.v1
assistant_id: shop
language: en
pipeline: []
policies:
- name: RulePolicy
