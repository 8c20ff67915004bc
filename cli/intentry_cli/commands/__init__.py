"""One module a command. Each imports its libraries when it runs, so `--help` stays quick."""
