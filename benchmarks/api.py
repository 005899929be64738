"""The local API and receipts: python -m benchmarks.api [outcome] [load] [start-up] [calls]

Clients run in another process, as real ones do. `load` needs Xorg, for the virtual pen.
"""

import argparse
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.pen import format_median_and_max
from benchmarks.timing import format_duration, print_table, time_call, time_interleaved
from signenrol.api.host import ApiHost
from signenrol.domain.purpose import compute_document_hash
from signenrol.domain.records import Attempt
from signenrol.services import api_clients
from signenrol.services.receipt_files import verify_receipt, write_receipt
from signenrol.services.receipts import export_public_keys
from signenrol.services.verification import begin_verification
from signenrol.signature.model import Signature
from signenrol.ui.launch import open_main_window
from signenrol.ui.pdf.report import create_headless_application
from signenrol.ui.pdf.slip import write_slip
from signenrol.ui.signer.display import IN_WINDOW
from tests.api.helpers import HttpClient, find_free_port, is_listening, submit_genuine_probe
from tests.application_driver import SCREEN_PX, ApplicationDriver
from tests.pen_events import SimulatedPen
from tests.stores import create_session, enrol_synthetic_signer, get_synthetic_signer
from tests.ui.helpers import get_visible_text, press_key, wait_until_idle
from tests.ui.operator import journeys
from tests.virtual_pen import VirtualPen

_VERIFICATION_COUNT = 20
_OUTCOME_TIMEOUT_MS = 10_000
_LOAD_CLIENT_COUNT = 100
_PEN_RATE_HZ, _PEN_DURATION_S = 200, 5
_CONNECT_TIME_S = 0.2  # for a client's call to reach the server


@contextmanager
def open_api_store():
    """Yield a session with one signer, that signer, a client of its API, and its directory."""
    # Not the system's temporary directory, which may be in memory and never touch a disk.
    with (
        tempfile.TemporaryDirectory(dir=".") as name,
        create_session(Path(name).resolve()) as session,
    ):
        directory, port = Path(name).resolve(), find_free_port()
        os.environ["XDG_CONFIG_HOME"] = str(directory / "config")
        api_clients.set_api_port(session, port)
        client = HttpClient(port, api_clients.create_client(session, "Benchmark"))
        yield session, enrol_synthetic_signer(session, 1), client, directory


def wait_for_outcome(client, request_id):
    """Return the request's outcome, and the system-wide time at which the client had it."""
    return client.get_request(request_id, wait=60).body["outcome"], time.monotonic()


def measure_outcome_latency():
    """Print the time from Done until a waiting client has parsed the outcome and receipt."""
    times = []
    with (
        open_api_store() as (session, _, client, _),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        open_main_window() as window,
    ):
        pool.submit(format_median_and_max, [0]).result()  # starts the process before any timing
        window.resize(1280, 720)
        window.open_workspace(session)
        journeys.set_signer_display(window, IN_WINDOW)
        window.activateWindow()
        wait_until_idle()
        for index in range(_VERIFICATION_COUNT):
            request_id = client.post_request().body["id"]
            wait_until_idle()
            press_key(window, Qt.Key.Key_F2)
            page = window.workspace.current_page
            future = pool.submit(wait_for_outcome, client, request_id)
            journeys.write_signature(page, get_synthetic_signer(1).generate_genuine(20 + index))
            wait_until_idle()
            time.sleep(_CONNECT_TIME_S)
            loop = QEventLoop()
            page.flow.store_changed.connect(loop.quit)
            QTimer.singleShot(_OUTCOME_TIMEOUT_MS, loop, loop.quit)
            start = time.monotonic()
            SimulatedPen(page.view.signing_pane.done_button).tap()
            loop.exec()
            wait_until_idle()
            assert page.flow.outcome, f"No attempt in round {index}: {get_visible_text(page)}"
            is_accepted = page.flow.outcome.attempt.accepted
            page.flow.reset()
            outcome, end = future.result()
            if is_accepted:  # after a rejection, the outcome waits for the operator
                assert outcome == "match"
                times.append(end - start)
    row = (len(times), *format_median_and_max(times))
    print_table(
        "Done to the waiting client (three frames are 50 ms)",
        ("Matches", "Median", "Slowest"),
        [row],
    )


@contextmanager
def hold_connections(client, request_id, behaviour):
    """Keep 100 clients connected that are "idle", "slow" (a byte each 50 ms) or "waiting"."""
    call = (
        f"GET /v1/requests/{request_id}?wait=60 HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {client.token}\r\nX-Padding: {'x' * 200}\r\n\r\n"
    ).encode()

    def send_slowly():
        for index in range(len(call)):
            with suppress(OSError):
                for connection in connections:
                    connection.send(call[index : index + 1])
            time.sleep(0.05)
            if not connections:
                return

    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        connections = [
            stack.enter_context(socket.create_connection(("127.0.0.1", client.port)))
            for _ in range(0 if behaviour == "none" else _LOAD_CLIENT_COUNT)
        ]
        if behaviour == "slow":
            pool.submit(send_slowly)
        for connection in connections if behaviour == "waiting" else ():
            connection.sendall(call)
        yield
        connections = []


def measure_pen_under_load():
    """Print how many pen reports the real application stores while clients are connected."""
    t = np.arange(_PEN_RATE_HZ * _PEN_DURATION_S) / _PEN_RATE_HZ
    x, y = 300 * np.sin(2.1 * t), 100 * np.cos(9 * t)
    signature = Signature(x, y, t, np.zeros(len(t), int), np.full(len(t), 0.5))

    def measure_behaviour(behaviour):
        request_id = client.post_request().body["id"]
        driver.wait_until(
            lambda: "Please sign" in driver.list_windows() or driver.press_keys("F2"), "the box"
        )
        with hold_connections(client, request_id, behaviour):
            driver.write_signature(signature, scale=1)
        driver.wait_until(lambda: "Please sign" not in driver.list_windows(), "the outcome")
        attempt = session.store.read_history(signer.id).get_records(Attempt)[-1]
        (probe,) = session.store.read_signatures(signer.id, [attempt.signature_id])
        stored = probe.select_points(probe.pen_down)
        return behaviour, len(t), len(stored.x), format_duration(np.diff(stored.t).max())

    rows = []
    for behaviour in ("none", "idle", "slow", "waiting"):
        with (
            open_api_store() as (session, signer, client, directory),
            VirtualPen(*SCREEN_PX) as pen,
        ):
            driver = ApplicationDriver(pen, [sys.executable, "-m", "signenrol"], directory)
            with driver.start_and_sign_in():
                driver.wait_until(partial(is_listening, client.port), "the API")
                rows.append(measure_behaviour(behaviour))
    header = ("100 clients", "Pen reports", "Points stored", "Longest gap")
    print_table("Pen events while clients are connected", header, rows)


def measure_startup():
    """Print the API's whole work at sign-in, which runs off the GUI thread, when off and on."""
    with open_api_store() as (session, *_):
        host = ApiHost(session)
        api_clients.revoke_client(session, "Benchmark")
        (off_s,) = time_interleaved(host.apply_settings)
        api_clients.create_client(session, "Benchmark")
        on_s = time_call(host.apply_settings)
        host.close()
    rows = [("Off", format_duration(off_s)), ("On", format_duration(on_s))]
    print_table("The API's background work at sign-in", ("API", "Time"), rows)


def measure_calls():
    """Print the time of each call and receipt operation."""
    application = create_headless_application()  # noqa: F841  (fonts need it)
    with open_api_store() as (session, signer, client, directory):
        paths = [directory / name for name in ("a.jws", "keys.json", "small", "large", "slip.pdf")]
        receipt_path, key_path, small_path, large_path, slip_path = paths
        small_path.write_bytes(os.urandom(100_000))
        large_path.write_bytes(os.urandom(100_000_000))
        verification = begin_verification(session, signer.id)
        submit_genuine_probe(verification)
        write_receipt(receipt_path, verification.visit.receipt.jws)
        export_public_keys(session, key_path)
        host, numbers = ApiHost(session), count()
        host.apply_settings()
        request_id = client.post_request().body["id"]

        def create_and_cancel():
            created = client.post_request(transaction_id=str(next(numbers)))
            assert client.delete_request(created.body["id"]).status == 200

        command = [
            sys.executable,
            "-m",
            "signenrol",
            "verify-receipt",
            receipt_path,
            "--key",
            key_path,
        ]
        jobs = {
            "GET a request": partial(client.get_request, request_id),
            "POST and DELETE": create_and_cancel,
            "Check a receipt": partial(verify_receipt, receipt_path, key_path),
            "`verify-receipt`": partial(subprocess.run, command, check=True, capture_output=True),
            "Hash a 100 kB document": partial(compute_document_hash, small_path),
            "Hash a 100 MB document": partial(compute_document_hash, large_path),
            "Write a slip": partial(write_slip, slip_path, verification.visit.receipt, signer.name),
        }
        times = time_interleaved(*jobs.values(), budget_s=3)
        host.close()
    print_table(
        "API and receipts",
        ("Operation", "Time"),
        zip(jobs, map(format_duration, times), strict=True),
    )


def main():
    parts = {
        "start-up": measure_startup,  # first, while FastAPI is not imported
        "outcome": measure_outcome_latency,
        "load": measure_pen_under_load,
        "calls": measure_calls,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    main()
