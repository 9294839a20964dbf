"""The private numerical core. It knows nothing of files, tables or plots."""
