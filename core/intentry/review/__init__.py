"""Reviewing discovered clusters, as plain logic."""
