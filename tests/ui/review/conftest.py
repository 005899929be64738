import pytest

from signenrol.ui.review.tab import ReviewTab
from tests.stores import enrol_synthetic_signer


@pytest.fixture
def open_tab(context, show_widget):
    """Return a function that shows the Review tab, optionally on a signer."""
    return lambda signer=None: show_widget(ReviewTab(context), signer)


@pytest.fixture
def signer(session):
    return enrol_synthetic_signer(session, 1)
