"""Analyses of families: IBD sharing, and the loci that are shared together."""
