"""Module paths that only keep released imports working. They count as modules of `experiments`."""
