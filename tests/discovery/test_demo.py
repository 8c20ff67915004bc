import json
import shlex
import sys

from support.server import Server, free_port

# The shared bundle was trained on the demo's own files, so the demo need not train it again.
DEMO = """
import sys
from intentry_cli.commands import demo

def reuse(model, examples, logs, namer):
    assert examples.is_file() and logs[0].is_file()
    model.symlink_to(sys.argv[1])

demo.train = reuse
demo.demo(port=int(sys.argv[2]))
"""


def test_the_demo_answers_the_requests_that_it_prints(bundle_path, tmp_path):
    port = free_port()
    command = [sys.executable, "-c", DEMO, bundle_path, port]
    with Server(bundle_path, tmp_path, command=command, port=port) as server:
        requests = [shlex.split(line) for line in server.log.splitlines() if line[:5] == "curl "]
        known, candidate, off_topic, discovered, named = (
            server.client.post(words[1], json=json.loads(words[-1])).raise_for_status().json()
            for words in requests
        )
        assert len(server.client.get("/inbox").json()["items"]) == 30
    assert known["results"][0]["intent"] == "track_order"
    assert candidate["results"][0]["status"] == "candidate"
    assert f"{candidate['results'][0]['cluster']}  " in server.log
    assert off_topic["results"][0]["status"] == "out_of_scope"
    assert [one["status"] for one in discovered["assignments"]] == ["candidate", "known"]
    assert named["name"]
    assert (tmp_path / "intentry-demo/discovery/report.html").is_file()
    assert not (tmp_path / "intentry-demo").stat().st_mode & 0o77
