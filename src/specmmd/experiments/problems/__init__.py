"""Pairs of distributions, one small unit each."""
