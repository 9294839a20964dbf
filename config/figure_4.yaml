experiments:
  figure-4:
    title: 'Figure 4: adapting over λ and the bandwidth together'
    notebook: figure_4
    guessed: [spectral.split_size, spectral.resamples, spectral.as_published_resamples, spectral.bandwidth, spectral.lambdas]
    repetitions: 500
    problems:
      - {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6]}
      - {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: [1, 2, 3]}
    methods:
      - {name: spectral, kernel: gaussian, regularizer: [tikhonov, showalter], bandwidth: [0.5, 1, 2, adaptive]}
      - {name: spectral, kernel: gaussian, regularizer: [tikhonov, showalter], bandwidth: adaptive, resamples: 1999, where: {dimension: 1}}
      - {name: spectral, bandwidth: [0.5, 1, 2, adaptive], resamples: 999, min_p: true, where: {dimension: 1}, repetitions: 100}
