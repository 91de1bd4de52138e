from epicore.arrays import Bools, Floats, Ints

from .genotype import Planes
from .scan import Scanner

MOST_FOLDS: int

def log_chi_square_tail(value: float, df: int) -> float: ...

class CrossValidation:
    def __init__(self, planes: Planes, cases: Bools, fold: Ints) -> None:
        """`fold` numbers each sample's test set. With one fold, all samples train."""

    def accuracies(self, combinations: Ints, threads: int) -> Floats:
        """Combinations × folds: the balanced accuracy in each training set."""

    def winners(
        self, scanner: Scanner, units: Ints, floors: Floats, threads: int
    ) -> tuple[Floats, Ints]:
        """Each fold's best accuracy and SNP numbers, or -inf if nothing reaches its floor."""
