import numpy as np

from epicore.run.farm import Farm
from epicore.run.loop import Run
from support import launch

ON_RANKS = """
import numpy as np
from mpi4py import MPI
from epicore.run.farm import Farm
from epicore.run.loop import Run

comm, done = MPI.COMM_WORLD, []

def fitness(individuals):
    if (individuals < 0).any():
        raise ValueError("unfit")
    done.extend(individuals[:, 0].tolist())
    return individuals.sum(axis=1)

farm = Farm(Run(1, comm), 2, fitness)
batch = np.array([[n % 7, 1] for n in range(20)], np.int32)
farm.evaluate(batch[6:7] if comm.rank == 2 else batch[:0])
total = farm.lead(lambda: farm.evaluate(batch).sum() + farm.evaluate(batch[:2] + 10).sum())
try:
    farm.lead(lambda: farm.evaluate(np.array([[50, 0], [-1, 0]], np.int32)))
except ValueError as error:
    everyone = comm.gather((int(total), done, str(error)))
    if everyone:
        print(everyone)
"""


def test_no_individual_is_evaluated_twice():
    asked = []

    def fitness(individuals):
        asked.extend(map(tuple, individuals.tolist()))
        return individuals @ [1, 100, 10_000]

    farm, rng = Farm(Run(1), 3, fitness), np.random.default_rng(0)
    for _ in range(30):
        batch = rng.integers(0, 20, (500, 3), np.int32)
        assert np.array_equal(farm.evaluate(batch), batch @ [1, 100, 10_000])
    assert len(asked) == len(set(asked)) == farm.evaluations() > 5000


def test_ranks_share_each_batch_and_a_workers_failure():
    shares = [[2, 5], [1, 4, 11], [6, 0, 3, 10, 50]]
    expected = [(120, share, "unfit") for share in shares]
    assert launch("-c", ON_RANKS, ranks=3).stdout.strip() == str(expected)
