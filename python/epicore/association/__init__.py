"""Analyses of unrelated samples."""
