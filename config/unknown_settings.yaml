experiments:
  unknown-settings:
    title: The settings of Figures 1–5 that we could not recover, varied
    notebook: unknown_settings
    repetitions: 100
    problems:
      - {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6]}
      - {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: [1, 2, 3]}
      - {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
    methods:
      # At each bandwidth, one other setting at a time moves from the first entry.
      - &base {name: spectral, bandwidth: [0.01, 0.1, 0.5, 1, 2, 10], as_published_resamples: 250, where: {size: 500}}
      - {<<: *base, split_size: [20, 100, 200]}
      - {<<: *base, resamples: 60, as_published_resamples: 60}
      - {<<: *base, resamples: 1000, as_published_resamples: 1000}
      - {<<: *base, lambdas: &ranges [[1.0e-6, 1.0e-5, 1.0e-4], [1.0e-4, 1.0e-3, 1.0e-2], [0.01, 0.1, 1]]}
      # In d = 2 a repetition is slow, and power only falls beyond the median (Figure 3b).
      - &square {<<: *base, bandwidth: [0.01, 0.1, 0.5, 1], where: {dimension: 2}, repetitions: 250}
      - {<<: *square, split_size: [20, 100, 200]}
      - {<<: *square, resamples: 60, as_published_resamples: 60}
      - {<<: *square, lambdas: *ranges}
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: -4, highest: 0, where: {dimension: 2}, repetitions: 250}
      - {name: mmdagg-powers, kernel: gaussian, weights: increasing, lowest: -6, highest: -2, where: {dimension: 1}}
      - {name: mmdagg, where: {name: mnist}}
