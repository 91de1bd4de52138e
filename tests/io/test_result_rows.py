import csv
import io

import numpy as np
import pytest

from epicore.io import result_table


def written(**columns):
    stream = io.StringIO(newline="")
    result_table.write(columns, stream)
    return stream.getvalue()


def test_numbers_are_written_as_python_writes_them(instruction_set):
    rng = np.random.default_rng(0)
    reals = rng.normal(size=6000) * 10.0 ** rng.integers(-8, 12, 6000)
    special = [0, -0.0, 1e-4, 9.9e-5, 9999.999999, 10000.000001, 5e-324, np.inf, -np.inf, 1e308]
    reals = np.concatenate([reals, reals.round(6), reals.round(2), np.float32(reals), special])
    assert written(x=reals).split() == ["x", *(f"{x:.10g}" for x in reals)]
    assert written(x=np.array([np.nan]), n=np.array([-(2**63)])) == f"x\tn\nNA\t{-(2**63)}\n"


@pytest.mark.parametrize("dtype", ["i1", ">i4", "u8", "f4", "?", "O", ">U3"])
def test_any_type_and_stride(dtype):
    values = np.arange(6).astype(dtype)[::2]
    expected = [f"{x:g}" if isinstance(x, float) else str(x) for x in values.tolist()]
    assert written(x=values).split() == ["x", *expected]


def test_text_comes_back_and_is_never_a_formula(instruction_set):
    texts = ["", "a b", "=1+1", "-", "'x", 'say "hi"', "a\tb", "a\nb", "\rb", "é€😀", "\udc80"]
    text = written(name=np.array(texts))
    assert result_table.read(io.StringIO(text, newline=""), {"name": "U"})["name"].tolist() == texts
    cells = [cell for (cell,) in csv.reader(io.StringIO(text, newline=""), delimiter="\t")]
    assert cells[3:6] == ["'=1+1", "'-", "''x"]
