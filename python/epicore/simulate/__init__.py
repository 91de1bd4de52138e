"""Simulated studies with a known answer."""

from epicore.simulate.unrelated import snps as snps
