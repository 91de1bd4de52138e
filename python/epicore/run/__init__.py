"""Threads, MPI ranks, progress and permutations: how any long job is run."""
