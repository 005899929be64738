"""Pairs of signers whose enrolments appear to be one signature."""

from typing import NamedTuple
from uuid import UUID, uuid4

from pydantic import AwareDatetime, Field

from signenrol.domain.signer_row import SignerRow
from signenrol.domain.values import StoredModel


class DuplicatePair(StoredModel):
    """A stored result of the search. It holds no name, customer reference or signature."""

    id: UUID = Field(default_factory=uuid4)
    signer_ids: tuple[UUID, UUID]  # the earlier enrolment first
    score: float  # lower is more similar
    found_at: AwareDatetime
    is_dismissed: bool = False

    @property
    def key(self) -> frozenset[UUID]:
        """The identity of the pair, whatever its order."""
        return frozenset(self.signer_ids)


class DuplicateRow(NamedTuple):
    """A pair with the display data of its two signers."""

    pair: DuplicatePair
    first: SignerRow
    second: SignerRow
