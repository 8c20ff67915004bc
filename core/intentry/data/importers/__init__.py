"""One small importer for each vendor's export or log."""
