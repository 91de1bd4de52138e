"""How often the sharing read from segment files equals the truth.

python bench/ibd_segments.py FOLDER

FOLDER has the segment files, and truth.tsv with the columns id1 id2 chr start_bp end_bp ibd.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from epicore.family.linkage.segments import sharing_from_segments
from harness import show


def main(folder):
    truth = [line.split() for line in (folder / "truth.tsv").read_text().splitlines()[1:]]
    rows = []
    with tempfile.NamedTemporaryFile("w") as pairs:
        pairs.writelines(dict.fromkeys(f"{a} {b}\n" for a, b, *_ in truth))
        pairs.flush()
        for path in sorted(set(folder.iterdir()) - {folder / "truth.tsv"}):
            sharing = sharing_from_segments(path, pairs.name, sharing="mean")
            found, bases = 2 * sharing.values, sharing.loci.positions * 1e6
            expected = np.full_like(found, np.nan)
            for a, b, chromosome, start, end, alleles in truth:
                pair = (sharing.pairs.first == a) & (sharing.pairs.second == b)
                inside = (int(start) <= bases) & (bases <= int(end))
                expected[np.ix_(pair, inside & (sharing.loci.chromosomes == chromosome))] = alleles
            found, expected = found[~np.isnan(expected)], expected[~np.isnan(expected)]
            shares = found == expected, (found > 0) == (expected > 0), found < expected
            rows.append([path.name, len(found), *(f"{share.mean():.1%}" for share in shares)])
    show(["file", "cells", "same count", "same on any sharing", "too few"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
