"""The kernels as plain functions: arrays in, arrays out."""

from epicore.association.rank.kernels import surf as surf
from epicore.association.rank.kernels import turf as turf
from epicore.family.linkage.operators import cosine as cosine
from epicore.family.linkage.operators import crossover as crossover
from epicore.family.linkage.operators import crossover_sites as crossover_sites
from epicore.family.linkage.operators import from_bits as from_bits
from epicore.family.linkage.operators import mutate as mutate
from epicore.family.linkage.operators import neighbors as neighbors
from epicore.family.linkage.operators import to_bits as to_bits
