import pytest

from signenrol import SignenrolError, read
from signenrol.formats.corpus import find_writers
from signenrol.formats.errors import AmbiguousFileError
from signenrol.formats.options import ReadOptions


def discover_writers(directory, names, **options):
    for name in (name.replace("+", " ") for name in names.split()):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).touch()
    return [
        (writer.name, [p.stem for p in writer.genuine], [p.stem for p in writer.forged])
        for writer in find_writers(directory, ReadOptions(**options))
    ]


def test_svc2004_names_in_natural_order(tmp_path):
    names = "U10S1.TXT U2S10.TXT u2s2.txt U2S21.TXT ._U2S1.TXT USER1_20.txt README.txt U3S30.TXT"
    assert discover_writers(tmp_path, names) == [
        ("U2", ["u2s2", "U2S10"], ["U2S21"]),
        ("U10", ["U10S1"], []),
        ("USER1", ["USER1_20"], []),
    ]


def test_one_subdirectory_per_writer(tmp_path):
    names = "a/Genuine/10.csv a/Genuine/9.csv a/forged/1.hwr a/Genuine/x.png"
    names += " b/1.sdi c/U1S1.txt c/U1S21.txt"
    assert discover_writers(tmp_path, names) == [
        ("a", ["9", "10"], ["1"]),
        ("b", ["1"], []),
        ("c", ["U1S1"], ["U1S21"]),
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("notes.txt", "Found no writers"),
        ("genuine/1.csv forged/1.csv", "one writer's folder"),
        ("a/U1S1.txt a/U2S1.txt b/U1S1.txt b/U2S1.txt", "several corpora"),
    ],
)
def test_invalid_corpus_directory_is_rejected(tmp_path, names, message):
    with pytest.raises(SignenrolError, match=message):
        discover_writers(tmp_path, names)


def test_mobisig_names_give_kind_and_capture_session(tmp_path):
    genuine = [f"SIGN_GEN_USER1_USER1_{number}" for number in (1, 15, 16, 31)]
    forged = ["SIGN_FOR_USER1_USER2_1"]
    names = " ".join(f"USER01/{stem}.csv" for stem in forged + genuine)
    assert discover_writers(tmp_path, names) == [("USER01", genuine, forged)]
    assert find_writers(tmp_path)[0].capture_sessions == (1, 1, 2, 3)


def test_mobisig_file_without_a_header_row_is_read(tmp_path):
    path = tmp_path / "SIGN_FOR_USER1_USER2_1.csv"
    path.write_text("1.5,2,8000,0.5,9\n2.5,3,8016,0.75,9\n")
    signature = read(path)
    assert (signature.t.tolist(), signature.pressure.tolist()) == ([0, 0.016], [0.5, 0.75])


def test_mobisig_corpus_has_45_genuine_and_20_forged_files_for_each_writer(corpus_directory):
    writers = find_writers(corpus_directory.with_name("mobisig"))
    assert {(len(writer.genuine), len(writer.forged)) for writer in writers} == {(45, 20)}


@pytest.mark.parametrize(
    ("first", "second", "forgery"),
    [
        ("001/001_01", "001/001_02", "001/001_150_01"),
        ("001/01_001", "001/02_001", "001/01_182_001"),
        ("001_01", "001_02", "170_001_02"),
        ("Online+Genuine/001_1", "Online+Genuine/001_2", "Online+Forgeries/0120001_1"),
        ("Reference(648)/001/13_001", "Questioned(9)/001/01_001", "Questioned(9)/001/01_0130001"),
        ("NISDCC-001_001_001", "NISDCC-001_001_002", "NISDCC-021_001_001"),
        ("genuines/NFI-00101001", "genuines/NFI-00102001", "forgeries/NFI-00301001"),
        ("001/genuine/001_01", "001/genuine/001_02", "001/forged/001_03"),
        ("001/genuine/a", "001/genuine/b", "001/Forgeries/001_03"),
    ],
)
def test_sigcomp_layouts(tmp_path, first, second, forgery):
    stems = [name.rpartition("/")[2] for name in (first, second, forgery)]
    writers = discover_writers(tmp_path, f"{first}.hwr {second}.HWR {forgery}.hwr")
    assert writers == [("001", stems[:2], stems[2:])]


@pytest.mark.parametrize(
    ("genuine", "other", "pattern"),
    [
        ("{w}_g_1 {w}_g_2", "{w}_f_1 {w}_f_2", "*_g_#"),
        ("7_1 7_2", "7_30_1 7_30_2", "#_#"),
        ("7_1 7_2", "7_30_1", "#_#"),
        ("7_1_01 7_1_02 7_1_03", "7_0_01 7_0_02", "#_1_#"),
        ("sig1 sig2", "forgery", "sig#"),
    ],
)
def test_unexplained_name_groups_require_a_pattern(tmp_path, genuine, other, pattern):
    stems = f"{genuine} {other}".split()
    names = " ".join(f"{w}/{stem.format(w=w)}.csv" for w in ("ab", "cd") for stem in stems)
    with pytest.raises(AmbiguousFileError, match=r"in 'ab' .* choose with --genuine") as error_info:
        discover_writers(tmp_path, names)
    assert (pattern,) in error_info.value.choices.values()
    assert discover_writers(tmp_path, names, genuine=pattern) == [
        (w, genuine.format(w=w).split(), []) for w in ("ab", "cd")
    ]
    assert len(discover_writers(tmp_path, names, genuine="*")[0][1]) == len(stems)


def test_forged_pattern_explains_the_second_group(tmp_path):
    names = "a/g1.csv a/g2.csv a/f1.csv a/f2.csv"
    assert discover_writers(tmp_path, names, forged="F*.csv") == [("a", ["g1", "g2"], ["f1", "f2"])]


@pytest.mark.parametrize(
    "stems",
    [
        "signature signature+(1) signature+(2)",
        "session1_1 session1_2 session2_1 session2_2",
        "2026-03-01_1 2026-03-01_2 2026-03-08_1 2026-03-08_2",
        "10-59-01 10-59-30 11-00-01 11-00-30",
        "12_001 12_002 12_003",
        "first second third",
    ],
)
def test_explained_names_are_all_genuine(tmp_path, stems):
    [(_, genuine, _)] = discover_writers(tmp_path, " ".join(f"a/{s}.hwr" for s in stems.split()))
    assert len(genuine) == len(stems.split())
