"""Durable jobs, on DBOS: discovery in a log, and retraining. They run in the worker process."""
