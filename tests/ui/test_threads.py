import os
import subprocess
import sys

SCRIPT = """
import sys, threading

class ImportMonitor:
    def find_spec(self, name, *_):
        defines_qt_classes = name.startswith(("PySide6", "pyqtgraph", "signenrol.ui"))
        if defines_qt_classes and threading.current_thread() is not threading.main_thread():
            print(name)

sys.meta_path.insert(0, ImportMonitor())
from signenrol.ui.launch import open_main_window

with open_main_window() as window:
    from signenrol.ui.common.context import PageId
    from tests.ui.helpers import click_button, open_page, wait_until_idle

    window.start_login(None)
    wait_until_idle()
    click_button(window, "Try the demo")
    print(len({type(open_page(window, page_id)) for page_id in PageId}), "pages")
"""


def test_no_worker_imports_a_module_that_defines_qt_classes(pytestconfig):
    command = [sys.executable, "-c", SCRIPT]
    process = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert process.stdout == "8 pages\n", process.stderr


def test_qt_classes_are_defined_at_import():
    code = "import signenrol.ui, PySide6.QtGui as gui; assert 'QPdfWriter' in vars(gui)"
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"PYSIDE6_OPTION_LAZY": "1"}, check=True
    )
