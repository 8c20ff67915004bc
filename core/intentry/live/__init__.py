"""The daily loop: which live messages to label, how the bot does on them, and quick updates."""
