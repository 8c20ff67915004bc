"""The light processes that answer /detect, and pass other routes on to the worker."""
