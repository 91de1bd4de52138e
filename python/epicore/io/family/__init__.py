"""Formats of pedigrees, maps and IBD sharing."""
