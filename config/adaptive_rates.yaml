experiments:
  adaptive-rates:
    title: The adaptive test's rate on the theorem's own grid
    notebook: adaptive_rates
    repetitions: 20
    measurements:
      - &adaptive {name: adaptive-boundary, decay: 2, smoothness: [0.5, 1], lowest: 2, highest: 20, steps: 5, least_points: 8, points_per_wave: 4}
      # The longer grid that the theorem has for bounded eigenfunctions.
      - {<<: *adaptive, smoothness: 0.5, decay_bound: 2.5, highest: 16, steps: 4}
      - {<<: *adaptive, model: legendre, decay: 3, smoothness: 0.5, lowest: 4, highest: 32, steps: 4, points_per_wave: 3}
      - {name: adaptive-level, size: 1000}
