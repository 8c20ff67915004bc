"""Judging labelled data, and judging a model on it."""
