"""General pieces for the notebooks: estimates, claims, plots and the report."""
