"""Keeps two released module paths working."""
