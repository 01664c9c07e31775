"""The entry point, and how errors become one line and an exit status."""

import gc
import logging
import os
import signal
import sys

import click

from priortrack.cli.cache import cache
from priortrack.cli.demo import demo
from priortrack.cli.experiments import evaluate, score, sweep
from priortrack.cli.explain import explain
from priortrack.cli.learn_prior import learn_prior
from priortrack.cli.prior import prior
from priortrack.cli.report import report
from priortrack.cli.serve import serve
from priortrack.cli.track import track
from priortrack.cli.trax import trax
from priortrack.cli.ui import ui
from priortrack.errors import InputError, WorkError


@click.group(
    commands=[
        *(demo, track, ui, trax, explain),
        *(learn_prior, evaluate, sweep, score, report, serve, cache, prior),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="priortrack")
def priortrack() -> None:
    """Follow any object through a video from one box, and run tracking experiments.

    \b
    Example:
      priortrack track clip.mp4 --box 120,80,40,60 --out track.csv
    """


def main() -> None:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # We word its complaints ourselves.
    # NumPy, SciPy and OpenCV each load an OpenBLAS, whose idle threads would spin for 2^28 cycles.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logger = logging.getLogger("priortrack")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # Importing Numba makes objects by the hundred thousand, and few are garbage. Looking through
    # them, as they load and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(10_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(args: list[str]) -> int:
    try:
        return priortrack.main(args, "priortrack", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _report(error.format_message(), error, 2)
    except InputError as error:
        return _report(str(error), error, 2)
    except (WorkError, OSError) as error:
        return _report(str(error), error, 1)
    except click.Abort as error:
        return _report("interrupted", error.__cause__, 130)


def _report(message: str, error: BaseException | None, status: int) -> int:
    line = "; ".join([message, *getattr(error, "__notes__", [])])
    click.echo(f"priortrack: error: {' '.join(line.splitlines())}", err=True)
    return status
