"""Times the Relief methods beside their peers, at equal threads.

    python bench/rank.py [--peers PYTHON] [--skrebate]

PYTHON is an interpreter with fast-select (and skrebate) installed.
"""

import argparse
import json
import sys

import numpy as np

from harness import best_time, cores, execute, show

SAMPLES, SNPS = 1600, 1000
LARGER = 2000, 5000
METHODS = ["surf", "surfstar", "multisurf", "multisurfstar", "relieff"]


def study(kind):
    rng = np.random.default_rng(0)
    if kind == "larger":
        return rng.binomial(2, rng.uniform(0.05, 0.5, LARGER[1]), LARGER).astype(
            np.int8
        ), np.arange(LARGER[0]) % 2
    y = np.arange(SAMPLES) % 2
    if kind == "continuous":
        return rng.normal(size=(SAMPLES, SNPS)), y
    X = rng.binomial(2, rng.uniform(0.05, 0.5, SNPS), (SAMPLES, SNPS)).astype(np.int8)
    if kind == "mixed":
        return np.where(np.arange(SNPS) % 2, X, rng.normal(size=X.shape)), y
    if kind == "missing":
        X[rng.random(X.shape) < 0.02] = -1
    return X, y


def numpy_surf(X, y):
    """SURF as two matrix products of one-hot genotypes."""
    hot = np.concatenate([level == X for level in range(3)], axis=1).astype(np.float32)
    matches = hot @ hot.T
    np.fill_diagonal(matches, 0)
    near = matches > matches.sum(dtype=float) / (len(X) * (len(X) - 1))
    same = y[:, None] == y
    hits, misses = (near & same).astype(np.float32), (near & ~same).astype(np.float32)
    sizes = hits.sum(1, keepdims=True), misses.sum(1, keepdims=True)
    usable = (sizes[0] > 0) & (sizes[1] > 0)
    weights = hits * (usable / np.maximum(sizes[0], 1)) - misses * (
        usable / np.maximum(sizes[1], 1)
    )
    return np.einsum("ij,ij->j", weights @ hot, hot).reshape(3, -1).sum(0) / len(X)


def time_peers(with_skrebate):
    """Runs in the peers' interpreter, and prints their times and scores."""
    import fast_select

    shared = {"backend": "cpu", "n_jobs": cores()}
    peers = {
        "surf": fast_select.SURF(**shared),
        "surfstar": fast_select.SURF(use_star=True, **shared),
        "multisurf": fast_select.MultiSURF(**shared),
        "multisurfstar": fast_select.MultiSURF(use_star=True, **shared),
        "relieff": fast_select.ReliefF(n_neighbors=10, **shared),
    }
    found = {}
    for kind in ("genotypes", "mixed", "continuous"):
        X, y = study(kind)
        for name, peer in peers.items():
            peer.fit(X[:50, :20], y[:50])  # compiling is not timed
            seconds = best_time(lambda: peer.fit(X, y), budget=1)  # noqa: B023
            found[f"{kind} {name}"] = seconds, peer.feature_importances_.tolist()
    X, y = study("larger")
    seconds = best_time(lambda: peers["relieff"].fit(X, y), 1)
    found["larger relieff"] = seconds, peers["relieff"].feature_importances_.tolist()
    if with_skrebate:
        import skrebate

        X, y = study("genotypes")
        found["skrebate"] = best_time(lambda: skrebate.SURF(n_jobs=cores()).fit(X * 1.0, y), 1)
    print(json.dumps(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--skrebate", action="store_true", help="it takes a minute")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.as_peer:
        return time_peers(args.skrebate)

    import epicore

    def seconds(kind, **options):
        X, y = study(kind)
        return best_time(lambda: epicore.rank(X, y, **options), repeats=200, budget=0.7)

    def largest_gap(kind, method, expected):
        result = epicore.rank(*study(kind), method=method)
        return float(np.abs(result["score"] - np.take(expected, result["snp"])).max())

    print(f"{SAMPLES:,} samples × {SNPS:,} features, {cores()} threads\n")
    surf, turf = seconds("genotypes"), seconds("genotypes", turf=True)
    rows = {
        "SURF": surf,
        "SURF, one thread": seconds("genotypes", threads=1),
        "SURF, 2% missing": seconds("missing"),
        "SURF with TuRF, 40 rounds": turf,
        "SURF with TuRF, 2% missing": seconds("missing", turf=True),
    }
    X, y = study("genotypes")
    rows["NumPy matrix products"] = best_time(lambda: numpy_surf(X, y))
    assert largest_gap("genotypes", "surf", numpy_surf(X, y)) < 1e-6
    peers = {}
    if args.peers:
        peers = json.loads(execute(args.peers, __file__, "--as-peer", *sys.argv[1:]))
        rows["fast-select SURF"] = peers["genotypes surf"][0]
    if "skrebate" in peers:
        rows["skrebate SURF"] = peers.pop("skrebate")
    show(["Job", "Seconds", "× SURF's time"], [[k, v, f"{v / surf:,.1f}"] for k, v in rows.items()])

    table = []
    for job, (theirs, scores) in peers.items():
        kind, method = job.split()
        ours = seconds(kind, method=method)
        gap = largest_gap(kind, method, scores)
        table.append([kind, method, ours, theirs, f"{theirs / ours:,.0f}×", gap])
    show(["Features", "Method", "epicore s", "fast-select s", "Speed-up", "Largest gap"], table)


if __name__ == "__main__":
    main()
