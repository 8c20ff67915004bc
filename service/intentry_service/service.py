"""The BentoML services. `bentoml serve`, `bentoml build` and `intentry serve` all load this.

BentoML supervises the processes, owns their sockets and packages them. Each answers through
Intentry's own ASGI application: BentoML's has one timeout for all routes, several error shapes,
and an inner service that accepts pickle.
"""

from typing import Any

import bentoml
from starlette.types import ASGIApp

from intentry.devices import usable_cores
from intentry_service.settings import Settings

settings = Settings.read()
_MOST_WORKERS_BY_DEFAULT = 8
# BentoML has no option for an image's default command, so that follows a RUN in its Containerfile.
# Its own, `bentoml serve`, would check no setting, and in a container replace no dead process.
_SET_UP = """install -d -o bentoml -g bentoml /data
ENV INTENTRY_DATA_DIR=/data/intentry
CMD ["intentry", "serve", "--host", "0.0.0.0"]"""
# The bentofiles install the project from its own source, so that is copied in first.
_IMAGE = bentoml.images.Image(lock_python_packages=False).build_include(".").run(_SET_UP)


class _Service(bentoml.Service[Any]):
    def to_asgi(self, is_main: bool = True) -> Any:
        return self.inner.application()


@bentoml.service(name="intentry-worker", workers=1, service_class=_Service)
class Worker:
    """Discovery, naming, classification, jobs and review."""

    @staticmethod
    def application() -> ASGIApp:
        from intentry_service.processes import worker_application

        return worker_application(settings)


@bentoml.service(
    name="intentry",
    workers=settings.workers or min(usable_cores(), _MOST_WORKERS_BY_DEFAULT),
    image=_IMAGE,
    service_class=_Service,
)
class Front:
    """Detects a chatbot's intents, discovers the missing ones in its logs, and names them."""

    if settings.role == "all":
        worker = bentoml.depends(Worker)

    @staticmethod
    def application() -> ASGIApp:
        from intentry_service.processes import front_application

        return front_application(settings, Worker.url)  # type: ignore[attr-defined]


service: Any = Worker if settings.role == "worker" else Front
