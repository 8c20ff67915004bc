"""A bot's intents, candidates and examples, with the changes that made them."""
