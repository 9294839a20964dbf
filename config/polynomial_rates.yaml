experiments:
  polynomial-rates:
    title: Separation rates under polynomial decay
    notebook: polynomial_rates
    repetitions: 40
    measurements:
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: 1, lowest: 3, highest: 30}
      - {name: oracle-boundary, statistic: [tikhonov, showalter], decay: 2, smoothness: 0.5, lowest: 3, highest: 160}
      - {name: oracle-boundary, statistic: mmd, decay: 2, smoothness: 0.5, lowest: 3, highest: 40}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: 2, lowest: 3, highest: 10}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 1.5, smoothness: 1, lowest: 3, highest: 50}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 3, smoothness: 0.5, lowest: 3, highest: 50}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 4, smoothness: 0.5, lowest: 3, highest: 30}
      # A rough class, in which a single wave need not be the hardest alternative.
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: 0.25, lowest: 3, highest: 64, steps: 5}
      # One fine circle for every frequency, to show that cutting the spectrum short is harmless.
      - {name: oracle-boundary, statistic: tikhonov, decay: 2, smoothness: 1, lowest: 3, highest: 30, least_points: 512, trials: 30}
      - {name: hardest, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: [0.25, 0.5, 1]}
