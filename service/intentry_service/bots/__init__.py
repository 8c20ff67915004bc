"""A bot's models: which one is served, and how each process loads and runs it."""
