"""Simulated studies with a known answer."""
