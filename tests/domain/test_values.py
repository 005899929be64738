import json
from uuid import UUID

import pytest

from signenrol.domain.credentials import normalise_recovery_code
from signenrol.domain.records import Actor, SignerLabel
from signenrol.domain.values import equals_ignoring_case

LABEL = SignerLabel(customer_reference="A-1", name="Test signer")


def test_model_is_serialised_with_its_stored_keys():
    assert json.loads(LABEL.to_bytes()).keys() == {
        *("id", "at", "by", "order", "supersedes"),
        *("kind", "reference", "name"),
    }


def test_model_copy_rejects_a_name_that_is_not_a_field():
    actor = Actor(id=UUID(int=1), name="Test operator")
    assert LABEL.model_copy(update={"created_by": actor}).created_by == actor
    with pytest.raises(TypeError, match="SignerLabel has no field 'by'"):
        LABEL.model_copy(update={"by": actor})


@pytest.mark.parametrize(
    ("label", "expected"), [(" a-1 ", True), ("Ａ-1", True), ("\u200eA-1", True), ("A1", False)]
)
def test_labels_match_across_case_width_and_invisible_characters(label, expected):
    assert equals_ignoring_case(label, "A-1") is expected


def test_recovery_code_is_regrouped_and_look_alikes_are_corrected():
    assert normalise_recovery_code("oil 2k-a1x5e\n") == "0112K-A1X5E"
