from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

def format_rows(columns: Sequence[NDArray[Any]], formula_starts: str) -> str:
    """Tab-separated lines from contiguous columns of float64, int64 or str."""
