"""Gen-PINT: naming clusters and choosing among options with FlanT5."""
