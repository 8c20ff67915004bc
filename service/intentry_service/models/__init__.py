"""Which model is being served, and how every process comes to serve it."""
