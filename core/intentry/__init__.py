"""Detect a chatbot's intents, discover the missing ones in its logs, and name them."""
