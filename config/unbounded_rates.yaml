experiments:
  unbounded-rates:
    title: Separation rates with unbounded eigenfunctions
    notebook: unbounded_rates
    repetitions: 40
    # The circle has two eigenfunctions for each frequency, so twice its frequencies, at half its
    # points for each, reach eigenvalues of the same rank.
    measurements:
      - &legendre {name: oracle-boundary, model: legendre, statistic: [tikhonov, showalter], decay: 3, smoothness: 0.5, lowest: 6, highest: 100, points_per_wave: 4}
      - {<<: *legendre, statistic: mmd, highest: 40}
      - {<<: *legendre, smoothness: 1, highest: 30}
      - {<<: *legendre, smoothness: 1, statistic: mmd, highest: 20}
      - {<<: *legendre, decay: 4, highest: 60}
      - {<<: *legendre, decay: 4, statistic: mmd, highest: 24}
      # At this θ the theorems give the optimal rate for bounded eigenfunctions only.
      - {<<: *legendre, smoothness: 0.25, statistic: [mmd, showalter], highest: 64}
      - &legendre-permuted {<<: *legendre, name: permutation-boundary, lowest: 4, highest: 40, steps: 5}
      - {<<: *legendre-permuted, smoothness: 1, highest: 11}
      - {<<: *legendre-permuted, decay: 4, highest: 24}
      - {<<: *legendre-permuted, smoothness: 0.25, statistic: showalter}
