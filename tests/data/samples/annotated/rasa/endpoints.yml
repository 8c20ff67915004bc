nlu:
  # Intentry
  url: http://localhost:3000
