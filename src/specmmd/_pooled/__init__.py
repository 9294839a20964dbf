"""The linear engine, in three stages.

1. `features.fit` learns families of features from pooled rows. It is never given the groups.
2. `Features.sums` adds the features up over each bin, which is what a permutation moves.
3. `calibration.calibrate` ranks the observed labeling of the bins among random ones.

`run.run` is the three in a row. Only the third stage sees labels, and it treats every labeling
alike, which is why the p-value is exact.
"""
