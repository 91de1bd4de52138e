import numpy as np
import pytest

from epicore.data.genotypes import Genotypes
from support import random_genotypes

pytestmark = pytest.mark.usefixtures("instruction_set")


@pytest.mark.parametrize("samples", [1, 3, 31, 32, 33, 64, 65, 511, 513, 2051])
def test_any_selection_unpacks_to_the_same_calls(samples):
    rng = np.random.default_rng(samples)
    X = random_genotypes(rng, samples, 520, missing=0.1)
    genotypes, foreign = Genotypes.pack(X, threads=2)
    assert not foreign.any()
    for share in (1, 0.97, 0.5, 0.05):
        keep, snps = rng.random(samples) < share, rng.permutation(520)[:100]
        chosen, expected = genotypes.keep_samples(keep).take_snps(snps), X[keep][:, snps]
        assert np.array_equal(chosen.to_array(), expected)
        counts = [(expected == value).sum(0) for value in (0, 1, 2, -1)]
        assert np.array_equal(chosen.planes().counts(), np.transpose(counts))


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", ">i4", "u1", "u4", "f2", "f4", "f8"])
def test_every_numeric_type_and_memory_order_packs_alike(dtype):
    kind = np.dtype(dtype).kind
    X = random_genotypes(np.random.default_rng(0), 70, 530, missing=0 if kind == "u" else 0.1)
    typed = np.where(X < 0, np.nan if kind == "f" else -9, X).astype(dtype)
    for layout in (np.ascontiguousarray, np.asfortranarray):
        for part in (np.s_[:, :], np.s_[::-2, ::3]):
            assert np.array_equal(Genotypes.pack(layout(typed)[part])[0].to_array(), X[part])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("value", [3, 258, 0.5, -1.0, np.inf])
def test_a_column_with_another_value_is_marked(value, order):
    X = np.zeros((9, 4), type(value), order)
    X[8, 2] = value
    assert Genotypes.pack(X)[1].tolist() == [False, False, True, False]
