from intentry_cli.main import run

run()
