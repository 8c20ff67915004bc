"""The routes for jobs, runs, decisions and models, and the page over them."""
