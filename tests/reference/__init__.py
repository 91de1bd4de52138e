"""Plain NumPy twins of the kernels, written for clarity and not for speed."""
