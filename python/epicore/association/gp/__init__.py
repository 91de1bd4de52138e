"""Genetic programming."""
