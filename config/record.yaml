# Where the published record differs from the method, and by how much.
experiments:
  level-audit:
    title: Type-I error of the three decision rules
    notebook: level_audit
    repetitions: 2000
    problems:
      - {name: gaussian-shift, size: 200, shift: 0, dimension: [1, 10]}
    methods:
      - &audited {name: spectral, bandwidth: [1, adaptive], split_size: [20, 50], resamples: 60}
      - {<<: *audited, resamples: 250, as_published_resamples: 250}
      - {<<: *audited, resamples: 1999, as_published_resamples: 1999, split_size: 20, where: {dimension: 1}}

  sampler-flaws:
    title: What the published samplers change
    notebook: sampler_flaws
    guessed: B = 250, s = 50 and the bandwidth
    repetitions: 500
    problems:
      - {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6], flaw: [none, shared-stream]}
      - {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: [2, 3], flaw: [none, shared-stream, positive-signs]}
    methods:
      - {name: mmdagg-powers, kernel: [gaussian, laplace], weights: increasing, lowest: -6, highest: -2, where: {dimension: 1}}
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: -4, highest: 0, where: {dimension: 2}}
      - {name: spectral, bandwidth: 0.5, where: {dimension: 2, flaw: none}}
      - {name: spectral, bandwidth: 0.5, where: {flaw: positive-signs}}

  mnist-weights:
    title: MMDAgg on MNIST, with the weights named and the weights plotted
    notebook: mnist_weights
    guessed: the range of l for the weights that the paper names
    repetitions: 500
    problems:
      - {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
    methods:
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: 10, highest: 14}
      - {name: mmdagg-powers, kernel: gaussian, weights: decreasing, lowest: 12, highest: 16}
      - {name: mmdagg-powers, kernel: laplace, weights: decreasing, lowest: 14, highest: 18}
      - {name: mmdagg-powers, kernel: laplace, weights: increasing, lowest: 10, highest: 14}
