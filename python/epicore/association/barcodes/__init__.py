"""Genotype barcodes."""
