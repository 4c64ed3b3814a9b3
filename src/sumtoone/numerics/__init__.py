"""Blocked row kernels and minimisers: arrays in, arrays out, no labels."""
