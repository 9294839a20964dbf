experiments:
  set-aside:
    title: How many rows to set aside
    notebook: set_aside
    repetitions: 40
    measurements:
      - {name: split-power, smoothness: 0.25, frequency: 8, size: 1000}
      - {name: split-power, smoothness: 0.5, frequency: 8, size: 8000}
      - {name: split-power, smoothness: 1, frequency: 8, size: 512000}
      - {name: spectrum-error, frequency: [4, 16]}
      # θ < 1/4β, where the best λ is out of reach of any s ≤ ν.
      - {name: permutation-boundary, statistic: showalter, decay: 2, smoothness: 0.05, lowest: 4, highest: 64, steps: 5}
      - {name: oracle-boundary, statistic: showalter, decay: 2, smoothness: 0.05, lowest: 4, highest: 64, steps: 5}
      - {name: permutation-boundary, statistic: showalter, decay: 2, smoothness: 1, lowest: 2, highest: 20, steps: 5}
      - {name: oracle-boundary, statistic: showalter, decay: 2, smoothness: 1, lowest: 2, highest: 20, steps: 5}
      - {name: qualified-boundary, qualification: 0.25, tuned_for: [0.25, 0.5], decay: 3, smoothness: 0.5, lowest: 4, highest: 20, steps: 3, points_per_wave: 4}
