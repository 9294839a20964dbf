"""The paper's theorems as experiments: measurements, claims and figures."""
