"""The transitions between the login steps.

This module is loaded before the first paint, so it imports services and steps lazily.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication

from signenrol.ui.common.approval import get_demo_passphrase_hint
from signenrol.ui.common.preload import import_store_modules, load_kernels
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.login.stack import LoginStack
from signenrol.ui.login.step import LoginStep
lazy from signenrol.domain.errors import (
    AccountPendingError,
    CorruptStoreError,
    DatabasePasswordError,
)
lazy from signenrol.services import login
lazy from signenrol.services.demo import DemoApi, open_demo
lazy from signenrol.services.login import StoreState
lazy from signenrol.services.session import Session
lazy from signenrol.ui.login.server_steps import ConnectStep, DatabasePasswordStep
lazy from signenrol.ui.login.setup_steps import (
    CreateStoreStep,
    RestoreStep,
    StoreErrorStep,
    WelcomeStep,
)
lazy from signenrol.ui.login.unlock_steps import (
    ColleagueStep,
    ConfirmCodeStep,
    RecoverAccountStep,
    ShowCodeStep,
    UnlockStep,
    WarningStep,
)

translate = QCoreApplication.translate


class LoginFlow:
    """Each method shows one step and connects its buttons to the next steps."""

    def __init__(self, stack: LoginStack) -> None:
        self._stack = stack
        self._show_step = stack.show_step
        self._location = ""
        self._is_new_location = False
        self._save_task = BackgroundTask(stack)  # the keyring may wait for the user

    def start_login(self, message: str = "") -> None:
        """Inspect the store, then offer to unlock or create it. `message` is shown on that step."""
        waiting_step = self._show_starting_step()
        waiting_step.task.run(
            import_store_modules,
            lambda _: self._inspect_location(self._stack.location, message),
            waiting_step.banner.show_error,
        )

    def open_demo(self, api: DemoApi | None = None) -> None:
        """Create the demo store, with `api` enabled, and open a session on it."""

        def create_demo_session() -> Session:
            load_kernels()
            return open_demo(api)

        waiting_step = self._stack.show_waiting_step(
            translate("LoginFlow", "Preparing the demo"),
            translate(
                "LoginFlow", "Synthetic signers are being enrolled. The first time takes longest."
            ),
        )
        waiting_step.run_task(create_demo_session, self._stack.finish_login)

    def show_session_unlock(self, session: Session) -> None:
        """Show the unlock step for `session`, which was locked."""
        self._location = session.location
        show_recovery = partial(
            self._show_recovery, partial(self.show_session_unlock, session), session
        )
        on_recover = None if session.is_demo else show_recovery
        self._show_step(
            UnlockStep(
                session.authenticate_account,
                self._finish_login,
                on_recover,
                session.account.name,
                get_demo_passphrase_hint(session),
            )
        )

    def _show_starting_step(self) -> LoginStep:
        return self._stack.show_waiting_step(
            translate("LoginFlow", "Starting"), translate("LoginFlow", "This takes a moment.")
        )

    def _inspect_location(self, location: str | None, message: str = "") -> None:
        """Inspect the store at `location`, then show the first step with `message`."""

        def inspect_store() -> StoreState | DatabasePasswordError:
            self._location = location or login.get_default_location()  # may wait for the keyring
            try:
                return login.get_store_state(self._location)
            except DatabasePasswordError as error:
                return error

        def on_inspected(result: StoreState | DatabasePasswordError) -> None:
            if isinstance(result, StoreState):
                self._on_store_inspected(result, message)
            else:
                self._show_password_step(str(result))

        self._show_starting_step().task.run(inspect_store, on_inspected, self._show_store_error)

    def _show_password_step(self, reason: str) -> None:
        self._location = login.redact_location(self._location)  # its password would take precedence
        on_connect = partial(self._show_connect, partial(self._show_password_step, reason))
        on_accepted = partial(self._inspect_location, self._location)
        self._show_step(DatabasePasswordStep(self._location, reason, on_accepted, on_connect))

    def _on_store_inspected(self, store_state: StoreState, message: str = "") -> None:
        if store_state is StoreState.MISSING:
            self._show_welcome()
        else:
            self._show_unlock(store_state)
        self._stack.ready.emit()
        if message and self._stack.current_step is not None:
            self._stack.current_step.banner.show_message(message, Severity.SUCCESS)

    def _show_unlock(self, store_state: StoreState) -> None:
        step = UnlockStep(
            partial(self._sign_in, store_state),
            lambda show_next_step: show_next_step(),
            partial(self._show_recovery, partial(self._show_unlock, store_state), None),
            None if store_state is StoreState.SINGLE_ACCOUNT else "",
        )
        self._show_step(step)

    def _sign_in(
        self, store_state: StoreState, account: str, passphrase: str
    ) -> Callable[[], None]:
        """Sign in, on a worker thread, and return the function that shows the next step."""
        try:
            return partial(self._finish_login, login.sign_in(self._location, passphrase, account))
        except CorruptStoreError as error:  # only decryption reveals it
            return partial(self._show_store_error, str(error))
        except AccountPendingError as error:
            sign_in = partial(login.sign_in_with_colleague, self._location, passphrase, account)
            reason, on_back = str(error), partial(self._show_unlock, store_state)
            return lambda: self._show_step(
                ColleagueStep(reason, sign_in, self._finish_login, on_back)
            )

    def _show_welcome(self) -> None:
        self._stack.is_first_start = True
        self._show_step(
            WelcomeStep(
                self._location,
                on_demo=self.open_demo,
                on_set_up=lambda: self._show_step(
                    CreateStoreStep(self._location, self._show_recovery_code, self._show_welcome)
                ),
                on_restore=partial(self._show_restore, self._show_welcome),
                on_connect=partial(self._show_connect, self._show_welcome),
            )
        )

    def _show_store_error(self, message: str) -> None:
        on_back = partial(self._show_store_error, message)
        self._show_step(
            StoreErrorStep(
                message,
                on_retry=partial(self._inspect_location, self._location),
                on_restore=partial(self._show_restore, on_back),
                on_connect=partial(self._show_connect, on_back),
            )
        )

    def _show_restore(self, on_back: Callable[[], object]) -> None:
        self._show_step(
            RestoreStep(self._location, partial(self._inspect_location, self._location), on_back)
        )

    def _show_connect(self, on_back: Callable[[], object]) -> None:
        def on_connected(location: str, store_state: StoreState) -> None:
            self._location, self._is_new_location = location, True
            self._on_store_inspected(
                store_state, translate("LoginFlow", "The database is connected.")
            )

        self._show_step(ConnectStep(on_connected, on_back))

    def _show_recovery(
        self, on_back: Callable[[], object], locked_session: Session | None, account: str
    ) -> None:
        def on_recovered(session: Session, code: str) -> None:
            if locked_session is not None:
                locked_session.close()
            self._show_recovery_code(session, code)

        self._show_step(RecoverAccountStep(self._location, account, on_recovered, on_back))

    def _show_recovery_code(self, session: Session, code: str) -> None:
        self._stack.pending_session = session
        self._save_location()
        on_confirmed, on_back = (
            partial(self._finish_login, session),
            partial(self._show_recovery_code, session, code),
        )
        self._show_step(
            ShowCodeStep(
                code, lambda: self._show_step(ConfirmCodeStep(code, on_confirmed, on_back))
            )
        )

    def _finish_login(self, session: Session) -> None:
        self._save_location()
        if warning := session.sign_in_warning:
            session.sign_in_warning = ""
            self._stack.warned_session = session
            self._show_step(WarningStep(warning, partial(self._stack.finish_login, session)))
        else:
            self._stack.finish_login(session)

    def _save_location(self) -> None:
        # Called only after the store has opened, so that a mistyped server is never saved.
        if self._is_new_location:
            self._is_new_location = False
            self._save_task.run(
                partial(login.save_default_location, self._location), lambda _: None
            )
