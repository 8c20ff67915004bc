"""What bot platforms, help desks and messengers record: conversations."""
