import pytest

from signenrol.ui.signer.display import IN_WINDOW
from tests.stores import enrol_synthetic_signer
from tests.ui.operator.journeys import set_signer_display, use_signer_screen


@pytest.fixture
def window(session, open_window):
    """A real store, with the signer's view inside the window."""
    window = open_window(session)
    set_signer_display(window, IN_WINDOW)
    return window


@pytest.fixture
def signer_screen(window):
    with use_signer_screen(window) as frame:
        yield frame


@pytest.fixture
def signer(session):
    return enrol_synthetic_signer(session, 5)
