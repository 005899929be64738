import pytest

from signenrol import SignenrolError
from signenrol.files import OutputKind, check_overwrite, open_atomically, write_atomically


def test_target_is_replaced_only_when_the_block_ends(tmp_path):
    path = tmp_path / "output"
    path.write_bytes(b"old")
    with open_atomically(path) as file:
        file.write(b"new")
        file.seek(0)
        assert (file.read(), path.read_bytes()) == (b"new", b"old")
    assert [entry.read_bytes() for entry in tmp_path.iterdir()] == [b"new"]


def test_error_in_the_block_keeps_the_target_and_removes_the_temporary_file(tmp_path):
    path = tmp_path / "output"
    path.write_bytes(b"old")
    with pytest.raises(RuntimeError), open_atomically(path):
        raise RuntimeError
    assert [entry.read_bytes() for entry in tmp_path.iterdir()] == [b"old"]


def test_only_an_empty_file_or_one_of_the_same_kind_may_be_overwritten(tmp_path):
    path = tmp_path / "output"
    for content in (b"", b"%PDF-1.4"):
        path.write_bytes(content)
        check_overwrite(path, OutputKind.PDF)
    with pytest.raises(SignenrolError, match="exists and is not a backup"):
        check_overwrite(path, OutputKind.BACKUP)


def test_store_is_not_overwritten_through_a_link(tmp_path):
    store_path, link = tmp_path / "store.db", tmp_path / "report.pdf"
    store_path.touch()
    link.symlink_to(store_path)
    with pytest.raises(SignenrolError, match="is the store itself"):
        check_overwrite(link, store_path=store_path)


@pytest.mark.parametrize(
    "content", [b"SQLite format 3\0 and pages", b"signenrol bundle 1\n", b"signenrol backup 2\n"]
)
def test_no_output_replaces_a_store_bundle_or_backup(tmp_path, content):
    path = tmp_path / "scores.csv"
    path.write_bytes(content)
    with pytest.raises(SignenrolError, match="choose another name"):
        write_atomically(path, b"new")
    assert path.read_bytes() == content
