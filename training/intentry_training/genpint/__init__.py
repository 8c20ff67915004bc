"""Gen-PINT: instruction tuning of FlanT5, and its conversion for serving."""
