"""What every request passes through, in every process: accounting, the bot's prefix and limits."""
