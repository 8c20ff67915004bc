"""The papers' tables, measured on exported bundles."""
