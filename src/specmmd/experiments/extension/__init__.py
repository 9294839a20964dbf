"""Experiments on our own additions, the pooled test and `compare`."""
