"""The graphical front end. Only this package imports Qt."""

import os

# Qt classes must be defined on the GUI thread only: PySide reads its type table there without the
# GIL, and crashes if another thread adds to it. By default PySide defines each of its own classes
# on first use, which may be in a worker thread that writes a PDF.
os.environ["PYSIDE6_OPTION_LAZY"] = "0"
