"""The prompts and messages of the signer view. Every text is a constant of `phrases`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from signenrol.ui.common.theme import Severity
from signenrol.ui.signer import phrases


class EnrolmentProgress(NamedTuple):
    """The progress of sample capture in an enrolment."""

    sample_count: int
    current_index: int | None  # None if no sample is being requested


@dataclass(frozen=True)
class SigningPrompt:
    """A request to sign. `values` fill the placeholders in `title`."""

    title: str
    hint: str
    values: Mapping[str, int] = field(default_factory=dict)
    progress: EnrolmentProgress | None = None


class MessageOption(NamedTuple):
    """A button label and its callback."""

    label: str
    callback: Callable[[], object]


@dataclass(frozen=True)
class SignerMessage:
    """A notice, or a question with up to two options, of which the first is recommended."""

    icon: str
    severity: Severity
    title: str
    lines: tuple[str, ...] = ()
    options: tuple[MessageOption, ...] = ()
    values: Mapping[str, int] = field(default_factory=dict)


WELCOME = SignerMessage("pen", Severity.INFO, phrases.WELCOME, (phrases.WAIT_FOR_STAFF,))
WORKING = SignerMessage("clock", Severity.INFO, phrases.ONE_MOMENT)
WAIT_FOR_STAFF = SignerMessage(
    "person", Severity.INFO, phrases.ONE_MOMENT, (phrases.WAIT_FOR_STAFF,)
)
STOPPED = SignerMessage("cross", Severity.NEUTRAL, phrases.STOPPED, (phrases.WAIT_FOR_STAFF,))
