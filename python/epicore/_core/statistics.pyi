from numpy.typing import ArrayLike

from epicore.arrays import Floats

def log_chi_square_tail(value: ArrayLike, df: ArrayLike) -> Floats: ...
def chi_square_at(log_p: ArrayLike, df: ArrayLike) -> Floats: ...
def fit_log_odds(design: Floats, cases: Floats, controls: Floats, /) -> Floats:
    """Of each row of the design, which stands for some cases and controls."""
