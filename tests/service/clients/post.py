"""Arguments: a URL, a key and a body. Posts twice with Python's own client."""

import sys
from urllib.request import Request, urlopen

url, key, body = sys.argv[1:]
for _ in range(2):
    with urlopen(Request(url, body.encode(), {"Authorization": f"Bearer {key}"})) as response:
        print(response.read().decode())
