"""The HTTP routes: detection in the light processes, and all others in the worker."""
