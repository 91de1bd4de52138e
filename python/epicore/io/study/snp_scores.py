"""A table with a score for each SNP, such as `epicore rank` writes."""

import numpy as np

from epicore.data.words import shown
from epicore.errors import InputError
from epicore.io.delimited import read_table
from epicore.io.paths import PathLike

NAME_COLUMNS = ("snp", "id", "rsid", "marker", "variant", "feature", "name")
P_COLUMNS = ("p", "p_adj", "pval", "pvalue", "p_value", "p-value", "p.value", "rank")


def read_scores(path: PathLike) -> dict[str, float]:
    """Two columns, name and score, with or without a header; or more, with those two named."""
    table = read_table(path, header=None)
    name, score = table.find(*NAME_COLUMNS), table.find("score")
    if len(table.names) == 2:
        name = int(score == 0) if name is None else name
        score = 1 - name
    if name is None or score is None:
        raise InputError(f"{path} needs a SNP's name and its score; name the columns snp and score")
    if score == table.find(*P_COLUMNS):
        raise InputError(
            f"{path}: lower is better in {shown(table.names[score])}, and a score must be the"
            " reverse; give −log p, or the negative of a rank"
        )
    scores: dict[str, float] = {}
    values = table.numbers([score])[:, 0].tolist()
    for row, (snp, value) in enumerate(zip(table.texts(name).tolist(), values, strict=True)):
        if not snp and not np.isnan(value):
            raise InputError(f"{table.place(row, name)}: the score has no SNP; add its name")
        if not np.isnan(value) and scores.setdefault(snp, value) != value:
            raise InputError(f"{table.place(row)}: {shown(snp)} has another score above; keep one")
    return scores
