"""Many comparisons at once: which they are, the work on each, and their adjusted p-values."""
