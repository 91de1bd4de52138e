"""Formats of unrelated samples."""
