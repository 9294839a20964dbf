experiments:
  extension-rates:
    title: 'Open question: separation rates with few features, and of the pooled test'
    notebook: extension_rates
    repetitions: 20
    measurements:
      - {name: feature-boundary, approximation: exact}
      - {name: feature-boundary, approximation: nystrom, features: [4, 8, 16, 32, 128]}
      - {name: feature-boundary, approximation: fourier, features: [16, 64, 256, 1024, 4096]}
      - {name: pooled-boundary, decay: 2, smoothness: 0.5, lowest: 2, highest: 2, least_points: 96, points_per_wave: 3, trials: 25, resamples: 39, repetitions: 10}
      - {name: pooled-boundary, decay: 2, smoothness: 0.5, lowest: 4, highest: 4, least_points: 96, points_per_wave: 3, trials: 25, resamples: 39, repetitions: 10}
      - {name: pooled-boundary, decay: 2, smoothness: 0.5, lowest: 8, highest: 8, least_points: 96, points_per_wave: 3, trials: 25, resamples: 39, repetitions: 10}
      - {name: pooled-boundary, decay: 2, smoothness: 0.5, lowest: 16, highest: 16, least_points: 96, points_per_wave: 3, trials: 25, resamples: 39, repetitions: 10}
      - {name: oracle-boundary, statistic: showalter, decay: 2, smoothness: 0.5, lowest: 2, highest: 16, steps: 4}
      - {name: oracle-boundary, statistic: mmd, decay: 2, smoothness: 0.5, lowest: 2, highest: 8, steps: 4}
