"""Tests with their settings, one small unit each."""
