"""Simulated studies with a known answer."""

from epicore.simulate.published import frequencies as frequencies
from epicore.simulate.relative_pairs import sibpairs as sibpairs
from epicore.simulate.unrelated import snps as snps
