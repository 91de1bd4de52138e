"""Regions that affected relatives share together."""
