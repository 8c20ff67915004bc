"""What bot platforms export: labelled examples, with their entities."""
