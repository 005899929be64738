"""The workflows that check a template's consistency: python -m benchmarks.consistency"""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import format_duration, print_table, time_call, time_interleaved
from signenrol.domain.enums import CaptureSource
from signenrol.services.stale_quality import recompute_stale_quality
from signenrol.services.verification import begin_verification
from tests.legacy_templates import ONE_FOREIGN_SAMPLE, TWO_SIGNERS, store_unchecked_template
from tests.stores import (
    PASSPORT_CHECK,
    create_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
)

_TEMPLATE_COUNT = 20
_TEMPLATE_KINDS = {
    "one signature": (1,) * 10,
    "a foreign sample": ONE_FOREIGN_SAMPLE,
    "two signers": TWO_SIGNERS,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, create_session(Path(directory)) as session:
        verification = begin_verification(session, enrol_synthetic_signer(session, 1).id)
        verification.verify_probe(get_synthetic_signer(1).generate_genuine(20), CaptureSource.PEN)
        verification.record_id_check(PASSPORT_CHECK)
        [preview_s] = time_interleaved(verification.load_adaptation_preview)
        times_s = {"Preview an adaptation": preview_s}
        times_s["Adapt a template"] = time_call(verification.adapt_template)
        for name, seeds in _TEMPLATE_KINDS.items():
            for index in range(_TEMPLATE_COUNT):
                store_unchecked_template(session, seeds, f"{name} {index}")
            total_s = time_call(partial(recompute_stale_quality, session))
            times_s[f"Check an earlier release's template with {name}"] = total_s / _TEMPLATE_COUNT
    rows = ((name, format_duration(time_s)) for name, time_s in times_s.items())
    print_table("Consistency checks", ["Workflow", "Time"], rows)


if __name__ == "__main__":
    main()
