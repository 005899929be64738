import random

from signenrol.services.fuzzy_search import FuzzyWordIndex
from signenrol.services.signer_index import load_signer_index
from tests.stores import enrol_synthetic_signer


def list_single_edits(word, alphabet):
    splits = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    return (
        {left + right[1:] for left, right in splits}
        | {left + right[1:2] + right[:1] + right[2:] for left, right in splits}
        | {left + new + right[n:] for left, right in splits for new in alphabet for n in (0, 1)}
    )


def test_the_matches_are_the_words_within_one_edit():
    generator, alphabet = random.Random(0), "ab*ж"
    words = ["".join(generator.choices(alphabet, k=generator.randint(3, 6))) for _ in range(400)]
    index = FuzzyWordIndex(words)
    for query in words[:60]:
        edits = list_single_edits(query, alphabet)
        expected_whole = {n for n, word in enumerate(words) if word in edits}
        expected_prefix = {n for n, word in enumerate(words) if word.startswith(tuple(edits))}
        assert index.find_word(query, min_fuzzy_length=3, as_prefix=False) == expected_whole
        assert index.find_word(query, min_fuzzy_length=3, as_prefix=True) == expected_prefix


def test_a_short_word_must_be_exact():
    index = FuzzyWordIndex(["ab cd", "ax\ncd", "x-ab"])
    assert index.find_word("ab", min_fuzzy_length=3, as_prefix=False) == {0, 2}


def test_similar_names_differ_by_typing_errors_word_order_or_one_word(session):
    for seed, name in enumerate(("Synthetic Signer", "Tést Middle Person", "Sample")):
        enrol_synthetic_signer(session, seed, name=name)
    index = load_signer_index(session)
    expected_references = {
        "SIGNER, Synthetic": ["T-0"],
        "Sinthetic Singer": ["T-0"],
        "Synthetic Extra Signer": ["T-0"],
        "Test Person": ["T-1"],
        "Simple": ["T-2"],
        "Synthetic Person": [],
        "Test Other Person": [],
        "Signer": [],
        "Sample Signer": [],
        "-": [],
    }
    assert {
        name: [row.customer_reference for row in index.find_similar_names(name)]
        for name in expected_references
    } == expected_references
    assert [row.name for row in index.search_near_matches("sign sinth")] == ["Synthetic Signer"]
    assert index.search_near_matches("T-7") == []
