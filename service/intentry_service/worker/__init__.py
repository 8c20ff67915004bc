"""The process that holds FlanT5, and runs discovery, jobs and review."""
