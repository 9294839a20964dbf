"""The quadratic engine: tiles of the kernel matrix, the U-statistic and the spectrum."""
