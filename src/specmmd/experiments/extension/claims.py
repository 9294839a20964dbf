"""The claims of this package."""

from specmmd.experiments.verdicts import Claim

CLAIMS: tuple[Claim, ...] = ()
