"""Importing this registers the units of this package."""
