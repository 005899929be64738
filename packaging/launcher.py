"""The entry point of the self-contained application."""

import os
import sys

from signenrol.__main__ import main

# With no console there are no streams, but warnings and progress bars expect some.
for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115

main()
