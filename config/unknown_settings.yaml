experiments:
  unknown-settings:
    title: The settings of Figures 1–5 that we could not recover, varied
    notebook: unknown_settings
    repetitions: 100
    problems:
      - {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6]}
      - {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
    methods:
      # At each bandwidth, one other setting at a time moves from the first entry.
      - &base {name: spectral, bandwidth: [0.01, 0.1, 0.5, 1, 2, 10], as_published_resamples: 250}
      - {<<: *base, split_size: [20, 100, 200]}
      - {<<: *base, resamples: 60, as_published_resamples: 60}
      - {<<: *base, resamples: 1000, as_published_resamples: 1000}
      - {<<: *base, lambdas: [[1.0e-6, 1.0e-5, 1.0e-4], [1.0e-4, 1.0e-3, 1.0e-2], [0.01, 0.1, 1]]}
      - {name: mmdagg-powers, kernel: gaussian, weights: increasing, lowest: -6, highest: -2, where: {dimension: 1}}
      - {name: mmdagg-powers, kernel: gaussian, weights: decreasing, lowest: 12, highest: 16, where: {name: mnist}}
      - {name: mmdagg, as_published: true, resamples: 2000, where: {name: mnist}}
