"""`intentry serve`"""

from typing import Annotated

import typer

from intentry_cli.options import DataDir, ServedBots, ServedDevice, ServedModel, ServedRole


def serve(
    model: ServedModel = None,
    bot: ServedBots = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Other machines also need an API key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 3000,
    data_dir: DataDir = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes for /detect.  [default: one a core, to 8]")
    ] = None,
    device: ServedDevice = None,
    role: ServedRole = None,
) -> None:
    """Serve bots over HTTP. Keys, limits and storage are set by INTENTRY_* variables."""
    from intentry_service import launch

    options = {"data_dir": data_dir, "workers": workers, "device": device, "role": role}
    launch.serve(host, port, {"model": model, "bots": bot, **options})
