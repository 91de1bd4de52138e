"""Multipoint IBD probabilities."""
