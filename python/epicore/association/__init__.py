"""Analyses of unrelated samples: a folder for each, and beside them what they share."""
