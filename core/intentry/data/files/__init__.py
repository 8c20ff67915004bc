"""Gets at what a file holds: its bytes, its text, its JSON values and its YAML nodes."""
