"""Tunes the published encoder once, for intents in general."""
