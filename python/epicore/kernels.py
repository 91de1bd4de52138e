"""The kernels as plain functions: arrays in, arrays out."""
