"""Neighbours, geometry and clustering of embeddings. Nothing here knows of bots."""
