"""Reading and writing the files that hold examples and logs."""
