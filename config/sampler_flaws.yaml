experiments:
  sampler-flaws:
    title: What the published samplers change
    notebook: sampler_flaws
    guessed: [spectral.split_size, spectral.resamples, spectral.bandwidth, spectral.lambdas]
    repetitions: 500
    problems:
      - {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6], flaw: [none, shared-stream]}
      - {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: [2, 3], flaw: [none, shared-stream, positive-signs]}
    methods:
      - {name: mmdagg-powers, kernel: [gaussian, laplace], weights: increasing, lowest: -6, highest: -2, where: {dimension: 1}}
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: -4, highest: 0, where: {dimension: 2}}
      - {name: spectral, bandwidth: 0.5, where: {dimension: 2, flaw: none}}
      - {name: spectral, bandwidth: 0.5, where: {flaw: positive-signs}}
