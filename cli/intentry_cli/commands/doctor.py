"""`intentry doctor`"""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TYPE_CHECKING

import typer

from intentry_cli.failures import explain
from intentry_cli.options import DataDir, ServedBots, ServedDevice, ServedModel, ServedRole

if TYPE_CHECKING:
    from intentry_service.doctor import Finding
    from intentry_service.settings import Settings

type Check = Callable[[Settings], Finding]

_OTHERWISE = "Install Intentry again with `--constraint constraints.txt`, or try --device cpu."


def doctor(
    model: ServedModel = None,
    bot: ServedBots = None,
    data_dir: DataDir = None,
    device: ServedDevice = None,
    role: ServedRole = None,
) -> None:
    """Check what `intentry serve` would use, and run each part once on its device.

    Give it the server's arguments and INTENTRY_* variables. It exits with 1 if a check fails.
    """
    from intentry_service import doctor as checks
    from intentry_service.settings import Settings

    os.umask(0o077)
    settings = Settings.of_command(
        model=model, bots=bot, data_dir=data_dir, device=device, role=role
    )
    plain: dict[str, Check] = {
        "GPU": checks.gpu,
        "Data folder": checks.data_folder,
        "Storage": checks.storage,
        "Models": checks.models,
    }
    computing: dict[str, Check] = {"Detection": checks.detection}
    if settings.role != "detect":
        plain |= {"Database": checks.database, "Test set": checks.test_set}
        computing |= {"Search": checks.search, "Naming": checks.naming, "Training": _training}
    statuses = set()
    for name, check in (plain | computing).items():
        finding = (_run_apart if name in computing else _run)(check, settings)
        print(f"{finding.status:<8} {name:<12} {finding.text}", flush=True)
        statuses.add(finding.status)
    raise typer.Exit("failed" in statuses)


def _run(check: Check, settings: Settings) -> Finding:
    from intentry_service.doctor import Finding

    try:
        return check(settings)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return Finding("failed", explain(error) or f"{type(error).__name__}: {cause}. {_OTHERWISE}")


def _run_apart(check: Check, settings: Settings) -> Finding:
    """CUDA's libraries end a process on some faults, and one that is loaded can hide another's."""
    from intentry_service.doctor import Finding

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(_run, check, settings).result()
        except BrokenProcessPool:
            return Finding("failed", f"Its process crashed or ran out of memory. {_OTHERWISE}")


def _training(settings: Settings) -> Finding:
    from importlib.util import find_spec

    from intentry_service.doctor import TEXTS, Finding, ran

    if not find_spec("torch"):
        fix = "Install the `train` extra for that."
        return Finding("warning", f"Only quick updates work here, and no full training. {fix}")
    from intentry_training.trial_step import take_trial_step

    return ran(
        "The encoder took a step", take_trial_step(TEXTS, settings.device), settings, "torch"
    )
