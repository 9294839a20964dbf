"""Paths that only keep a released import working. Nothing else belongs here."""
