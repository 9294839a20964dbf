"""Keeps a released module path working."""
