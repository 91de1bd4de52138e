import csv
import gzip

import numpy as np
import pytest

from epicore import InputError
from epicore.io import delimited
from epicore.io.delimited import read_table

CLEAN = "id,x,y\na,0.5,1\nb,NA,2\nc,-12.25,0\n"
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "  \t ").replace("\t", " "),
    "tabs below spaces": "id x y\n" + CLEAN[7:].replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "padded": CLEAN.replace(",", " , "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "title": "My study\n\n" + CLEAN,
    "padded title": "My study,,\n,,\n" + CLEAN,
    "title as wide as the table": "My own study\n" + CLEAN.replace(",", " "),
    "comments": "# made by hand\n" + CLEAN + "# the end\n",
    "commented header": "#" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    **{f"missing as {word!r}": CLEAN.replace("NA", word) for word in ("", ".", "nan", "n/A")},
}


def table_of(tmp_path, text, **options):
    path = tmp_path / "table.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, **options)


@pytest.mark.parametrize("header", [True, None])
@pytest.mark.parametrize(
    "text", [*SAVED.values(), gzip.compress(CLEAN.encode())], ids=[*SAVED, "gz"]
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, text, header):
    table = table_of(tmp_path, text, header=header)
    assert table.names == ["id", "x", "y"]
    assert table.texts(table.find("name", "ID")).tolist() == ["a", "b", "c"]
    np.testing.assert_equal(table.numbers([1, 2]), [[0.5, 1], [np.nan, 2], [-12.25, 0]])


def test_a_header_may_be_absent_numeric_or_short_of_the_row_names(tmp_path):
    table = table_of(tmp_path, "rs1 0.5\nrs2 0.7\n", header=None)
    assert (table.has_header, table.names, len(table)) == (False, ["1", "2"], 2)
    table = table_of(tmp_path, "Ped Pair 0 1.5\n1 3,4 1 0.5\n2 3,4 0 0.25\n")
    assert table.names == ["Ped", "Pair", "0", "1.5"]
    table = table_of(tmp_path, '"x" "y"\n"1" 0 1\n"2" 1 1\n"3" 2 0\n')
    assert (table.names, len(table)) == (["", "x", "y"], 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\nd,1\n", "line 6: 2 cells, but the header has 3"),
        (CLEAN + "d,1,2,3\n", "line 5: 4 cells"),
        ("id,x,y,z\n" + CLEAN[7:], "line 2: 3 cells, but the header has 4"),
        (CLEAN + '"d,1,2\n', "line 5: a quote is never closed"),
        (CLEAN + "d,one,2\n", "line 5, column x: 'one' is not a number"),
        (CLEAN + "d,inf,2\n", "'inf' is not a number"),
        (CLEAN + 'd,"1,234",2\n', "a decimal or a thousand"),
        ("\n \n", "is empty"),
        ("id,x,y\n", "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-9], "cut off"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        table_of(tmp_path, text).numbers([1, 2])


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("separator", ",\t;")
def test_cells_equal_those_that_the_csv_module_wrote(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(delimited, "CHARACTERS_AT_A_TIME", 100)
    words = ["0", "1", "2", "", "AG", "NA", "é", "a b", 'a "b"', f"a{separator}b", "1.25", "a\nb"]
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.choice(words[:-1], (50, 9)), rng.choice(words, (300, 9))])
    with (tmp_path / "t").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows([list("abcdefghi"), *rows])
    table = read_table(tmp_path / "t")
    assert np.array_equal(np.transpose([table.texts(column) for column in range(9)]), rows)


def test_comments_alone_are_no_table(tmp_path):
    (tmp_path / "t").write_text("#\n# 1.5\n# 2.5\n")
    with pytest.raises(InputError, match="has no columns"):
        read_table(tmp_path / "t", header=None)
