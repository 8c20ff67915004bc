"""What outlives a process: rows in SQLite or PostgreSQL, and files in a folder or object store."""
