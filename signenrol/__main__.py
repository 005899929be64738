"""The `signenrol` program."""

import gc
import sys
lazy from multiprocessing import freeze_support

lazy from signenrol.cli.app import run_cli  # loads inside `main`, after the GC threshold is set

_EXIT_INTERRUPTED = 130  # as a shell reports Ctrl-C
_GC_THRESHOLD = 500_000  # more objects than the libraries create, so loading them never collects


def main() -> None:
    """Run the command line and exit with its status."""
    gc.set_threshold(_GC_THRESHOLD)
    try:
        if getattr(sys, "frozen", False):  # in a frozen build, worker processes start here too
            freeze_support()
        status = run_cli()
    except KeyboardInterrupt:  # while still loading
        status = _EXIT_INTERRUPTED
    gc.freeze()  # skips a final collection of several tenths of a second
    sys.exit(status)


if __name__ == "__main__":
    main()
