"""Compiling kernels: the small functions that run as machine code. Only this package imports numba."""
