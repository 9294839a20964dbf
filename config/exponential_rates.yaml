experiments:
  exponential-rates:
    title: Separation rates under exponential decay
    notebook: exponential_rates
    repetitions: 50
    measurements:
      - {name: oracle-boundary, statistic: [tikhonov, showalter], spectrum: exponential, decay: 0.5, smoothness: 1, lowest: 4, highest: 24, least_points: 80, points_per_wave: 3}
      - {name: oracle-boundary, statistic: mmd, spectrum: exponential, decay: 0.5, smoothness: 1, lowest: 4, highest: 14, least_points: 80, points_per_wave: 3}
      - {name: finite-rank-boundary, statistic: showalter, spectrum: exponential, decay: 0.5, smoothness: 1, lowest: 4, highest: 24, least_points: 16, points_per_wave: 3, kept_frequencies: 2}
      - {name: permutation-boundary, statistic: showalter, spectrum: exponential, decay: 0.5, smoothness: 1, lowest: 4, highest: 14, least_points: 56, points_per_wave: 3}
