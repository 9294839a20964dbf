"""The way out: a comparison or a screen in words, plots and HTML."""
