"""`intentry serve`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from intentry.devices import DeviceChoice


def serve(
    model: Annotated[
        Path | None,
        typer.Argument(
            metavar="[MODEL]",
            help="A folder that `intentry train` wrote, for the bot `default`. "
            "With none, the review page starts empty.",
        ),
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=MODEL", help="A further bot, at /bots/NAME/. Can be repeated."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Other machines also need an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 3000,
    data_dir: Annotated[
        Path | None,
        typer.Option(help="For jobs, reviews and retrained models.  [default: intentry-data]"),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes for /detect.  [default: one a core, to 8]")
    ] = None,
    device: Annotated[
        DeviceChoice | None, typer.Option(help="Where to compute.  [default: auto]")
    ] = None,
    role: Annotated[
        Literal["all", "detect", "worker"] | None,
        typer.Option(help="Serve only /detect, or only the other routes.  [default: all]"),
    ] = None,
) -> None:
    """Serve bots over HTTP. Keys, limits and storage are set by INTENTRY_* variables."""
    from intentry_service import launch

    options = {"data_dir": data_dir, "workers": workers, "device": device, "role": role}
    launch.serve(host, port, {"model": model, "bots": bot, **options})
