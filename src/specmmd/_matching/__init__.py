"""Making rows with like covariates into strata. It sees the groups, and never the compared columns.

If the columns are independent of the group given the covariates, rows with the same propensity to
lie in each group are exchangeable (Rosenbaum and Rubin, 1983). The propensity is estimated and
matched only closely, so the level is approximate. The design that `match` returns also has terms in
the covariates, on which the engine regresses its features. Both must fail for the test to fail.
"""

from specmmd._matching.balance import Balance
from specmmd._matching.covariates import Covariate, as_covariates
from specmmd._matching.matching import Matching, match

__all__ = ["Balance", "Covariate", "Matching", "as_covariates", "match"]
