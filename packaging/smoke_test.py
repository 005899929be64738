"""A smoke test of an installed signenrol: the main commands, and the demo with its API."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

from build_tools import ROOT

from signenrol.formats.writing import write
from signenrol.synthetic.signer import SyntheticSigner

sys.path.append(str(ROOT))
from tests.application_driver import SCREEN_PX, TIMEOUT_S, ApplicationDriver
from tests.virtual_pen import VirtualPen

_DEMO_PAGES = {"Verify", "Enrol"}  # the window takes its title from the page
_API_TOKEN = "smoke-test"


def run_smoke_test(program: list[str], directory: Path) -> None:
    """Test the installation that the command `program` starts, writing only into `directory`."""
    paths = [directory / f"{index}.inkml" for index in range(11)]
    for index, path in enumerate(paths):
        write(SyntheticSigner(1).generate_genuine(index), path)
        path.chmod(0o644)  # the program may run as another user
    with VirtualPen(*SCREEN_PX) as pen:
        driver = ApplicationDriver(pen, program, directory)
        driver.run_command("init")
        for arguments in (
            ("enrol", "T-1", *paths[:10], "--name", "Test signer", "--consent", "Signed form"),
            ("verify", "T-1", paths[10]),
            ("report", "T-1", directory / "report.pdf"),
            ("convert", paths[0], directory / "signature.png"),
            ("public-keys", directory / "keys.json"),
            ("duplicates",),
            ("stats",),
            ("check",),
        ):
            output = driver.run_command(*arguments)
            print(f"signenrol {arguments[0]}: {output}", end="", flush=True)
        _open_demo(program, driver, directory)


def _open_demo(program: list[str], driver: ApplicationDriver, directory: Path) -> None:
    """Start the demo, and wait for its first page and its API. Exit if either does not appear."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*program, "demo", "--api-port", str(port)]
    environment = driver.env | {"SIGNENROL_API_TOKEN": _API_TOKEN}
    deadline = time.monotonic() + TIMEOUT_S
    with subprocess.Popen(command, env=environment, cwd=directory) as demo:
        try:
            while _DEMO_PAGES.isdisjoint(driver.list_windows()) or not _has_public_keys(port):
                if demo.poll() is not None:
                    sys.exit(f"The demo exited early with status {demo.returncode}.")
                if time.monotonic() > deadline:
                    sys.exit(
                        f"The demo did not open; its windows are {list(driver.list_windows())}."
                    )
                time.sleep(0.5)
        finally:
            demo.terminate()
    print("signenrol demo: opened, and its API answers.", flush=True)


def _has_public_keys(port: int) -> bool:
    """Return whether the API on loopback `port` answers with its receipt keys."""
    headers = {"Authorization": f"Bearer {_API_TOKEN}"}
    try:
        with urlopen(Request(f"http://127.0.0.1:{port}/v1/keys", headers=headers)) as response:
            return bool(json.load(response)["keys"])
    except URLError:
        return False
