"""Lower the Argon2 cost for tests. The product has no option for it, so the module is patched."""

import pytest

from signenrol.store import keyring

MIN_ARGON2_COST = keyring.Argon2Cost(memory_kib=8, passes=1, lanes=1)


@pytest.fixture(autouse=True, scope="session")
def fast_argon2():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keyring, "ARGON2_COST", MIN_ARGON2_COST)
        yield
