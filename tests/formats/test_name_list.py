import pytest

from signenrol.formats.errors import FileError
from signenrol.formats.name_list import read_name_list


@pytest.fixture
def read_content(tmp_path):
    def read_content(content):
        path = tmp_path / "names.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_name_list(path)

    return read_content


@pytest.mark.parametrize(
    "content",
    [
        'reference,name\n007,"Test, Ünï"\nU2,Second\n',
        '\ufeffName,Branch,Customer reference\r\n"Test, Ünï",1,007\r\n\r\nSecond,2,u2\r\n,,\r\n',
        "Customers;\n\nreference;name;\n007;Test, Ünï;\nU2;Second;\nU3;;\n",
        "007\tTest, Ünï\rU2\tSecond",
        'reference, name\n007, "Test,  Ünï"\nreference, name\nU2, Second\nU2, Second\n',
    ],
)
def test_spreadsheet_variants_give_the_same_names(read_content, content):
    assert read_content(content) == {"007": "Test, Ünï", "u2": "Second"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("reference,name\nU1,Ünï\n".encode("cp1252"), "not UTF-8"),
        ("reference,name\nU1,Test, One\n", "Line 2 has 3 cells for 2 headings"),
        ("reference,name\nU1,One\nu1,Other\n", "Line 3 gives 'u1' a second name"),
        ('reference,name\nU1,"One\nU2,Two\n', "quote not closed"),
        ("id,reference,name\n1,U1,One\n", "several columns"),
        ("U1,One,1980\n", "No row has the headings"),
        ("reference,branch\nU1,7\n", "No row has the headings"),
        ("reference,name\nU1,\n", "No row has both"),
        ("", "No row has the headings"),
    ],
)
def test_ambiguous_file_is_rejected(read_content, content, message):
    with pytest.raises(FileError, match=message):
        read_content(content)
