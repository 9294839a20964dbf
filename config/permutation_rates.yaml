experiments:
  permutation-rates:
    title: Separation rates of the test as it is run
    notebook: permutation_rates
    repetitions: 40
    measurements:
      - {name: permutation-boundary, statistic: [tikhonov, showalter], decay: 2, smoothness: 1, lowest: 2, highest: 20, steps: 5}
      - {name: permutation-boundary, statistic: [tikhonov, showalter], decay: 2, smoothness: 0.5, lowest: 2, highest: 20, steps: 5}
      - {name: permutation-boundary, statistic: [tikhonov, showalter], decay: 3, smoothness: 0.5, lowest: 2, highest: 20, steps: 5}
      - {name: oracle-boundary, statistic: [mmd, showalter], decay: 2, smoothness: 1, lowest: 3, highest: 30}
      - {name: oracle-boundary, statistic: showalter, decay: 2, smoothness: 0.5, lowest: 3, highest: 160}
      - {name: oracle-boundary, statistic: mmd, decay: 2, smoothness: 0.5, lowest: 3, highest: 40}
      - {name: oracle-boundary, statistic: [mmd, showalter], decay: 3, smoothness: 0.5, lowest: 3, highest: 50}
      - {name: defaults-boundary, decay: 2, smoothness: 0.5, lowest: 1, highest: 2, steps: 2, least_points: 96, points_per_wave: 3, trials: 25}
      - {name: defaults-boundary, decay: 2, smoothness: 0.5, lowest: 3, highest: 3, steps: 2, least_points: 96, points_per_wave: 3, trials: 25}
      - {name: counted-defaults-boundary, decay: 2, smoothness: 0.5, lowest: 1, highest: 3, steps: 3, least_points: 96, points_per_wave: 3, trials: 25}
      - {name: counted-defaults-boundary, decay: 2, smoothness: 0.5, lowest: 4, highest: 32, steps: 4, least_points: 96, points_per_wave: 3, trials: 25}
