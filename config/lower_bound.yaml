experiments:
  lower-bound:
    title: The lower bound at finite sample sizes
    notebook: lower_bound
    repetitions: 40
    measurements:
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: 1, lowest: 3, highest: 30}
      - {name: oracle-boundary, statistic: [tikhonov, showalter], decay: 2, smoothness: 0.5, lowest: 3, highest: 160}
      - {name: oracle-boundary, statistic: mmd, decay: 2, smoothness: 0.5, lowest: 3, highest: 40}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: 2, lowest: 3, highest: 10}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 1.5, smoothness: 1, lowest: 3, highest: 50}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 3, smoothness: 0.5, lowest: 3, highest: 50}
      - {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 4, smoothness: 0.5, lowest: 3, highest: 30}
