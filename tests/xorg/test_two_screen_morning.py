"""A morning at a counter with two screens, driven from outside with the pen and the keyboard."""

import sys
from itertools import count
from pathlib import Path

import numpy as np

from signenrol.domain.records import Attempt, Enrolment, IdCheck
from signenrol.services.pin import set_pin
from signenrol.services.settings import change_settings
from signenrol.services.signer_changes import suspend_signer
from signenrol.services.signers import find_histories
from signenrol.services.visits import list_todays_visits
from signenrol.synthetic.layout import SignatureStyle
from tests.application_driver import CORNER_BUTTON, PASSPHRASE, SCREEN_PX, ApplicationDriver
from tests.stores import create_session, enrol_synthetic_signer, get_synthetic_signer
from tests.virtual_pen import PenReport, VirtualPen
from tests.xorg.test_end_to_end import PROGRAM

SIGNER = get_synthetic_signer(5, SignatureStyle.PARAPH)  # brief, so the result is a risk
SCALE = 220 / np.ptp(SIGNER.generate_genuine(0).y)
PIN = "2718"
MATCH, NO_MATCH = "Your signature matches", "The signature does not match"
RISK, RETAKE, ID_DIALOG = (
    "This signature carries a risk",
    "One more, please",
    "Check the customer’s ID",
)
WAITING = "One moment, please"

# Positions on the signer's screen
GERMAN_BUTTON, PRIMARY_OPTION = (1140, 48), (720, 570)
# Positions on the staff's screen
STAFF_CLEAR, STAFF_DONE, CHECK_ID_INSTEAD = (1085, 125), (1198, 125), (940, 48)


class CounterDriver:
    """The steps of the operator and of the customer."""

    def __init__(self, driver, session):
        self.driver, self.session, self._indices = driver, session, count()

    def read_records(self, record_type):
        return find_histories(self.session, "T-1")[0].get_records(record_type)

    def click_at(self, x, y):
        self.driver.run_tool("xdotool", "mousemove", str(x), str(y), "click", "1")

    def draw_signature(self):
        self.driver.draw_signature(SIGNER.generate_genuine(next(self._indices)), SCALE)

    def submit_signature(self):
        self.draw_signature()
        self.driver.tap_at(*CORNER_BUTTON)

    def sign_until_accepted(self):
        """Return the number of attempts. A busy machine can distort the pen's timing."""
        for attempt_count in (1, 2, 3):
            self.driver.wait_for_window("Please sign")
            self.submit_signature()
            if self.driver.wait_for_window(MATCH, NO_MATCH)[0] == MATCH:
                return attempt_count
            self.driver.tap_at(*PRIMARY_OPTION)  # Sign again
        raise AssertionError("three genuine signatures were rejected")

    def wait_for_mirror(self, *, has_ink):
        script = Path(__file__).with_name("count_ink_pixels.py")
        self.driver.wait_until(
            lambda: (int(self.driver.run_tool(sys.executable, script)) > 300) == has_ink,
            f"the staff's screen to have {has_ink=}",
        )

    def answer_id_check(self, *keys):
        self.driver.focus_window(ID_DIALOG)
        self.driver.press_keys(*keys, "Return")
        self.driver.wait_until(lambda: ID_DIALOG not in self.driver.list_windows(), "the ID check")
        self.driver.focus_window("Verify")

    def end_visit(self):
        self.driver.press_keys("Return")
        self.driver.wait_for_window("Welcome")


def enrol_in_german_with_help_from_staff(counter):
    driver = counter.driver
    driver.wait_for_window("Welcome")
    driver.tap_at(*GERMAN_BUTTON)
    driver.start_enrolment("T-1", "Synthetic signer")
    driver.focus_window("Enrol")
    driver.tap_at(*CORNER_BUTTON)
    driver.wait_for_window("A practice go")
    counter.draw_signature()
    counter.wait_for_mirror(has_ink=True)
    counter.click_at(*STAFF_CLEAR)
    counter.wait_for_mirror(has_ink=False)
    driver.tap_at(*CORNER_BUTTON)  # Done, with an empty box
    counter.draw_signature()
    counter.click_at(*STAFF_DONE)
    for number in range(1, 11):
        driver.wait_for_window(f"Signature {number} of 10")
        counter.submit_signature()
    while driver.wait_for_window(RISK, RETAKE)[0] == RETAKE:
        driver.tap_at(*PRIMARY_OPTION)
        driver.wait_for_window(*(f"Signature {number} again" for number in range(1, 11)))
        counter.submit_signature()


def keep_the_samples_through_two_enters_and_the_idle_timeout(counter):
    driver = counter.driver
    driver.press_keys("Return")
    driver.focus_window("Start again with another signature?")
    driver.press_keys("Return")
    driver.wait_for_window(WAITING)
    driver.focus_window("Enrol")
    driver.press_keys("shift+Tab", "Return")  # Accept the risk
    driver.wait_for_window("Your signature is enrolled")
    (enrolment,), (id_check,) = counter.read_records(Enrolment), counter.read_records(IdCheck)
    assert (len(enrolment.sample_ids), enrolment.restart_count) == (10, 0)
    assert (enrolment.consent.language, enrolment.id_check_id) == ("de", id_check.id)
    driver.press_keys("ctrl+1")
    driver.wait_for_window("Verify")


def verify_with_two_enters_and_one_tap(counter):
    counter.driver.enter_text("T-1")
    counter.sign_until_accepted()
    counter.end_visit()


def begin_to_sign_before_the_box_appears(counter):
    driver, attempt_count = counter.driver, len(counter.read_records(Attempt))
    stroke = [PenReport(0, driver.signer_screen_x + x, 420, 0.5) for x in range(300, 500, 10)]
    driver.pen.play_reports(stroke[:10])
    driver.run_tool("xdotool", "type", "sinthetic")
    driver.press_keys("Down", "Return")
    driver.wait_for_window("Please sign")
    driver.pen.play_reports([*stroke[10:], stroke[-1]._replace(pressure=0)])
    counter.submit_signature()
    attempt_count += counter.sign_until_accepted()
    assert len(counter.read_records(Attempt)) == attempt_count
    counter.end_visit()


def fail_an_id_check_and_return(counter):
    driver = counter.driver
    driver.enter_text("T-1")
    driver.wait_for_window("Please sign")
    counter.click_at(*CHECK_ID_INSTEAD)
    counter.answer_id_check("Down", "space")
    counter.end_visit()
    driver.enter_text("T-1")
    counter.sign_until_accepted()
    driver.press_keys("Return")  # Check ID is now the default, despite the match
    counter.answer_id_check("space")
    assert [check.confirmed for check in counter.read_records(IdCheck)] == [True, False, True]


def ask_a_suspended_customer_for_id(counter):
    driver = counter.driver
    driver.press_keys("ctrl+2")
    driver.wait_for_window("Enrol")
    driver.press_keys("ctrl+1")
    driver.wait_for_window("Verify")
    driver.enter_text("T-2")
    driver.wait_for_window(WAITING)
    driver.wait_until(
        lambda: driver.press_keys("Return") or ID_DIALOG in driver.list_windows(), "ID"
    )
    counter.answer_id_check("space")
    counter.end_visit()


def take_the_only_screen_back_by_fast_typing(counter):
    driver = counter.driver
    for secret in (PIN, PASSPHRASE):
        driver.run_tool("xrandr", "--output", "DUMMY0", "--off")
        driver.wait_until(lambda: driver.list_windows().keys() == {"Welcome"}, "kiosk mode")
        driver.focus_window("Welcome")
        driver.press_keys("--delay", "0", *(key.strip() or "space" for key in secret), "Return")
        driver.wait_for_window("Verify")
        driver.run_tool("xrandr", "--output", "DUMMY0", "--mode", "mode", "--left-of", "DUMMY1")
        driver.wait_until(lambda: len(driver.list_windows()) == 2, "both windows")


def test_a_morning_on_two_screens(tmp_path):
    with create_session(tmp_path) as session, VirtualPen(*SCREEN_PX) as pen:
        suspend_signer(session, enrol_synthetic_signer(session, 2).id, "A test")
        set_pin(session, PASSPHRASE, PIN)
        change_settings(session, signer_idle_s=10, signer_warning_s=5)
        counter = CounterDriver(ApplicationDriver(pen, PROGRAM, tmp_path), session)
        counter.driver.add_signer_screen()
        with counter.driver.start_and_sign_in():
            enrol_in_german_with_help_from_staff(counter)
            keep_the_samples_through_two_enters_and_the_idle_timeout(counter)
            change_settings(session, signer_idle_s=600)
            verify_with_two_enters_and_one_tap(counter)
            begin_to_sign_before_the_box_appears(counter)
            fail_an_id_check_and_return(counter)
            ask_a_suspended_customer_for_id(counter)
            take_the_only_screen_back_by_fast_typing(counter)
        visits = reversed(list_todays_visits(session))
        assert [(entry.customer_reference, entry.visit.outcome.name) for entry in visits] == [
            ("T-2", "ENROLLED"),
            ("T-1", "ENROLLED"),
            ("T-1", "MATCHED"),
            ("T-1", "MATCHED"),
            ("T-1", "ID_NOT_CONFIRMED"),
            ("T-1", "ID_CONFIRMED"),
            ("T-2", "ID_CONFIRMED"),
        ]
