"""The `intentry` command."""
