"""The loop as a cluster runs it: /detect and the worker apart, on PostgreSQL and S3."""

from support.loop import ok, retrained
from support.server import Server, free_port, wait_for

TEXT = "is the frame still under warranty"


def test_a_correction_reaches_a_replica_that_has_no_database(
    small_bundle_path, tmp_path, postgres, s3
):
    port, shared = free_port(), {"storage_url": s3.new_url()}
    url = f"http://127.0.0.1:{port}"
    front = Server(small_bundle_path, tmp_path / "front", role="detect", worker_url=url, **shared)
    shared |= {"role": "worker", "port": port, "database_url": postgres.new_database()}
    worker = Server(small_bundle_path, tmp_path / "worker", **shared)

    def answer():
        return ok(front.client.post("/detect", json={"text": TEXT}))["results"][0]["intent"]

    with front:
        with worker:
            ok(worker.client.patch("/bots/default", json={"settings": {"capture": True}}))
            (item,) = wait_for(lambda: answer() or ok(worker.client.get("/inbox"))["items"])
            label = {"intent": "warranty", "create": True}
            ok(worker.client.post(f"/inbox/{item['id']}", json=label))
            retrained(worker, quick=True, promote=True)
            wait_for(lambda: answer() == "warranty", "the new answer")
        wait_for(lambda: answer() and front.metric("intentry_captured_dropped_total"), "a drop")
