"""Finding groups of messages that share an intent."""
