"""The parts of `compare`: reading tables, explaining a difference, and presenting it."""
