"""The site study's services, by number of volunteers: python -m benchmarks.study"""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import format_duration, print_table, time_call
from signenrol.services.study import erase_study_data, get_study_progress, load_study_corpus
from tests.stores import create_session
from tests.study import complete_first_day, complete_study

_VOLUNTEER_COUNTS = (3, 12)
_MARGIN = 0.02


def measure_study(volunteer_count: int) -> dict[str, float]:
    """Return the seconds of each job, by name, on a complete study of `volunteer_count`."""
    with tempfile.TemporaryDirectory() as directory, create_session(Path(directory)) as session:
        complete_study(session, range(1, volunteer_count + 1))
        jobs = {
            "Show the progress": partial(get_study_progress, session, _MARGIN),
            "Load it for an evaluation": partial(load_study_corpus, session),
            "Generate and store a first day's signatures": partial(complete_first_day, session, 99),
            "Erase it": partial(erase_study_data, session, None),
        }
        return {name: time_call(job) for name, job in jobs.items()}


if __name__ == "__main__":
    columns = [measure_study(count) for count in _VOLUNTEER_COUNTS]
    print_table(
        "The site study",
        ("", *(f"{count} volunteers" for count in _VOLUNTEER_COUNTS)),
        ((name, *(format_duration(column[name]) for column in columns)) for name in columns[0]),
    )
