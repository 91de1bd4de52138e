"""Multifactor dimensionality reduction."""
