"""What every test shares. It knows nothing of files, tables or plots."""
