"""The way out: a comparison in words, plots and HTML."""
