"""The kernels as plain functions: arrays in, arrays out."""

from epicore.association.relief_kernels import surf as surf
from epicore.association.relief_kernels import turf as turf
from epicore.family.operators import cosine as cosine
from epicore.family.operators import crossover as crossover
from epicore.family.operators import crossover_sites as crossover_sites
from epicore.family.operators import from_bits as from_bits
from epicore.family.operators import mutate as mutate
from epicore.family.operators import neighbors as neighbors
from epicore.family.operators import to_bits as to_bits
