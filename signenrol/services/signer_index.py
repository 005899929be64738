"""An in-memory index of signers for incremental search. It loads no signatures."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial
from itertools import compress
from operator import attrgetter
from threading import Lock
from typing import NamedTuple
from uuid import UUID
from weakref import WeakKeyDictionary

from signenrol.domain.signer_row import ReviewState, SignerRow, WorkList
from signenrol.domain.site import Permission
from signenrol.domain.summary import SignerListing, SignerSummary
from signenrol.quality.model import EntropyCategory, EntropyPrototypes
from signenrol.services.calibration import get_active_calibration
from signenrol.services.fuzzy_search import FuzzyWordIndex
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import Settings, get_settings
from signenrol.services.signers import create_signer_row

type _RowPredicate = Callable[[SignerRow], bool]

# One error in a shorter word would match most signers.
_MIN_FUZZY_PREFIX_LENGTH, _MIN_FUZZY_WORD_LENGTH = 4, 3
_MAX_FUZZY_WORD_COUNT = 8
_YEAR = timedelta(days=365.25)
# Diacritics that people omit when typing (Latin, Greek, Cyrillic, Hebrew, Arabic). Indic vowel
# signs act as letters, and are kept.
_DIACRITICS_PATTERN = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_TRANSLITERATIONS = {  # letters that Unicode does not decompose
    ord(character): replacement
    for character, replacement in zip(
        "øłđðħıŧæœþ’", ("o", "l", "d", "d", "h", "i", "t", "ae", "oe", "th", "'"), strict=True
    )
}


def normalise_search_text(text: str) -> str:
    """Return `text` without case or diacritics."""
    if text.isascii():
        return text.lower()
    stripped_text = _DIACRITICS_PATTERN.sub("", unicodedata.normalize("NFKD", text).casefold())
    return stripped_text if stripped_text.isascii() else stripped_text.translate(_TRANSLITERATIONS)


def _split_name(name: str) -> list[str]:
    """Return the normalised words of `name`, without the commas and full stops after them."""
    words = (word.rstrip(",.") for word in normalise_search_text(name).replace("-", " ").split())
    return list(filter(None, words))


class _IndexEntry(NamedTuple):
    search_text: str  # the normalised name and customer reference, one line each
    customer_reference_key: str  # the normalised customer reference
    row: SignerRow
    summary: SignerSummary


class SignerIndex:
    """A snapshot of all signers, sorted by name. Searching it does not access the store."""

    def __init__(
        self,
        listing: SignerListing,
        prototypes: EntropyPrototypes,
        predicates: Mapping[WorkList, _RowPredicate],
        previous_index: SignerIndex | None,
    ) -> None:
        self.corrupt_count = listing.corrupt_count
        self.prototypes = prototypes
        # The index is reloaded after every write, when usually only one signer has changed.
        cached_entries: Mapping[int, _IndexEntry] = {}
        if previous_index and previous_index.prototypes == prototypes:
            cached_entries = previous_index._entries_by_id
        self._entries = [
            _build_entry(summary, prototypes, cached_entries.get(summary.id.int))
            for summary in listing.signers
        ]
        self._entries.sort(key=attrgetter("search_text"))
        self.rows = tuple(entry.row for entry in self._entries)
        self._predicates = predicates
        self._entries_by_work_list: dict[WorkList, list[_IndexEntry]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def get_row(self, signer_id: UUID) -> SignerRow | None:
        """Return the row with `signer_id`, or `None`."""
        entry = self._entries_by_id.get(signer_id.int)
        return entry.row if entry else None

    def count_rows(self, work_list: WorkList) -> int:
        """Return the number of signers in `work_list`."""
        return len(self._get_entries(work_list))

    def search_rows(
        self, query: str, work_list: WorkList | None = None, limit: int | None = None
    ) -> list[SignerRow]:
        """Return up to `limit` rows in `work_list` that match `query`.

        Every word must occur in the name or customer reference. An exact match of the
        customer reference sorts first.
        """
        normalised_query = normalise_search_text(query).strip()
        entries = self._get_entries(work_list)
        # Longest word first: it usually matches the fewest entries.
        for word in sorted(set(normalised_query.split()), key=len, reverse=True):
            entries = [entry for entry in entries if word in entry.search_text]
        if normalised_query and normalised_query in self._customer_reference_keys:
            entries = sorted(
                entries, key=lambda entry: entry.customer_reference_key != normalised_query
            )
        return [entry.row for entry in entries[:limit]]

    def search_rows_and_transactions(
        self, query: str, work_list: WorkList | None = None
    ) -> list[SignerRow]:
        """Return the rows that have the transaction ID `query`, then those of `search_rows`."""
        rows, transaction_key = self.search_rows(query, work_list), query.strip().casefold()
        if not transaction_key:
            return rows
        # A substring test on one string for each signer: an index of every ID would cost more.
        delimited_key = f"\n{transaction_key}\n"
        entries = self._get_entries(work_list)
        matches = [
            entry.row for entry in entries if delimited_key in entry.summary.transaction_keys
        ]
        return [*matches, *(row for row in rows if row not in matches)] if matches else rows

    def search_near_matches(self, query: str, limit: int | None = None) -> list[SignerRow]:
        """Return up to `limit` rows that match `query` with one typing error in each long word."""
        words = normalise_search_text(query).split()[:_MAX_FUZZY_WORD_COUNT]
        if all(len(word) < _MIN_FUZZY_PREFIX_LENGTH for word in words):
            return []
        find_word = partial(
            self._word_index.find_word, min_fuzzy_length=_MIN_FUZZY_PREFIX_LENGTH, as_prefix=True
        )
        indices = set[int].intersection(*map(find_word, words))
        return [self.rows[index] for index in sorted(indices)[:limit]]

    def find_similar_names(self, name: str) -> list[SignerRow]:
        """Return the active signers who may be the person called `name`.

        The words may be in any order, each with one typing error, and either name may have one
        more, such as a middle name.
        """
        words = _split_name(name)
        find_word = partial(
            self._word_index.find_word, min_fuzzy_length=_MIN_FUZZY_WORD_LENGTH, as_prefix=False
        )
        match_counts = Counter(index for word in words for index in find_word(word))
        min_match_count = max(len(words) - 1, min(len(words), 2))
        similar_rows = []
        for index in sorted(
            row_index for row_index, count in match_counts.items() if count >= min_match_count
        ):
            row = self.rows[index]
            min_word_count, max_word_count = sorted((len(words), len(_split_name(row.name))))
            if (
                match_counts[index]
                >= min_word_count
                >= max(max_word_count - 1, min(max_word_count, 2))
            ):
                similar_rows.append(row)
        return [row for row in similar_rows if not row.retired]

    @cached_property
    def _word_index(self) -> FuzzyWordIndex:
        return FuzzyWordIndex([entry.search_text for entry in self._entries])

    @cached_property
    def _entries_by_id(self) -> dict[int, _IndexEntry]:
        return {entry.row.id.int: entry for entry in self._entries}  # a UUID hashes slowly

    @cached_property
    def _customer_reference_keys(self) -> set[str]:
        return {entry.customer_reference_key for entry in self._entries}

    def _get_entries(self, work_list: WorkList | None) -> list[_IndexEntry]:
        """Return the cached entries in `work_list`, or all entries if it is `None`."""
        if work_list is None:
            return self._entries
        if work_list not in self._entries_by_work_list:
            entries = list(compress(self._entries, map(self._predicates[work_list], self.rows)))
            # Retired signers need no other work.
            if work_list not in (WorkList.DUE_FOR_ERASURE, WorkList.CONFLICT):
                entries = [entry for entry in entries if not entry.row.retired]
            self._entries_by_work_list[work_list] = entries
        return self._entries_by_work_list[work_list]


@dataclass
class _IndexCache:
    """The last index of one open store, whose unchanged entries the next index reuses."""

    signer_index: SignerIndex | None = None
    lock: Lock = field(default_factory=Lock)


# Keyed by the open database, so that its sessions share a cache, which is freed with it.
_caches: WeakKeyDictionary[object, _IndexCache] = WeakKeyDictionary()


@requires_permission(Permission.ANY_ROLE)
def load_signer_index(session: Session) -> SignerIndex:
    """Return an index of the current signers, including other kiosks' changes."""
    prototypes = get_active_calibration(session).calibration.prototypes
    predicates = _build_predicates(get_settings(session), session.clock())
    cache = _caches.setdefault(session.store.encrypted_database, _IndexCache())
    with cache.lock:  # the second of two concurrent loads reuses the first
        listing = session.store.list_signers()
        cache.signer_index = SignerIndex(listing, prototypes, predicates, cache.signer_index)
        return cache.signer_index


@internal_step
def clear_signer_index_cache(session: Session) -> None:
    """Discard the cached index, so that it keeps no erased signer's name in memory."""
    _caches.pop(session.store.encrypted_database, None)


def _build_entry(
    summary: SignerSummary, prototypes: EntropyPrototypes, cached_entry: _IndexEntry | None
) -> _IndexEntry:
    """Return the entry for `summary`, reusing `cached_entry` if the summary is unchanged."""
    if cached_entry and cached_entry.summary is summary:
        return cached_entry
    customer_reference_key = normalise_search_text(summary.customer_reference)
    row = create_signer_row(summary, prototypes)
    search_text = f"{normalise_search_text(summary.name)}\n{customer_reference_key}"
    return _IndexEntry(search_text, customer_reference_key, row, summary)


def _build_predicates(settings: Settings, current_time: datetime) -> dict[WorkList, _RowPredicate]:
    """Return the membership test of each work list at `current_time`."""
    old_template_cutoff = current_time - settings.old_template_years * _YEAR
    retention_cutoff = current_time - settings.retention_years * _YEAR
    # Bound once: an enum member lookup takes longer than the rest of a predicate.
    high_category = EntropyCategory.HIGH
    not_reviewed, re_enrol = ReviewState.NOT_REVIEWED, ReviewState.RE_ENROL
    return {
        WorkList.HIGH_ENTROPY: lambda row: row.effective_category is high_category,
        WorkList.OUTLIER_SAMPLE: lambda row: row.has_outlier,
        WorkList.REPEATED_REJECTIONS: lambda row: row.total_rejections >= settings.id_check_after,
        WorkList.OLD_TEMPLATE: lambda row: row.enrolled_at <= old_template_cutoff,
        WorkList.NOT_REVIEWED: lambda row: row.review_state is not_reviewed,
        WorkList.RE_ENROL: lambda row: row.review_state is re_enrol,
        WorkList.LOCKED: lambda row: row.locked,
        WorkList.SUSPENDED: lambda row: row.suspended,
        WorkList.CONFLICT: lambda row: row.has_conflict,
        WorkList.INCONSISTENT_TEMPLATE: lambda row: row.has_inconsistent_template,
        WorkList.DUE_FOR_ERASURE: lambda row: row.last_active_at <= retention_cutoff,
    }
