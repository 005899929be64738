import numba
import pytest

from signenrol.ui.common import preload
from signenrol.verifier import warm_up


@pytest.fixture
def calls(monkeypatch):
    """The calls of the preloader, with the subprocess recorded instead of started."""
    calls = []
    monkeypatch.setattr(preload, "_compile_in_child", lambda: calls.append("child"))
    return calls


def test_cached_kernels_need_no_subprocess(calls):
    warm_up.warm_up_kernels()
    preload._load_kernels_once.__wrapped__()
    assert calls == []


def test_uncached_kernels_are_compiled_in_a_subprocess_first(calls, monkeypatch):
    kernel = numba.njit(lambda: 1)
    monkeypatch.setattr(warm_up, "_mark_warm_up_cached", kernel)
    monkeypatch.setattr(warm_up, "warm_up_kernels", lambda: calls.append(kernel()))
    preload._load_kernels_once.__wrapped__()
    assert calls == ["child", 1]
