experiments:
  figure-5:
    title: 'Figure 5: unbalanced samples'
    notebook: figure_5
    guessed: [spectral.split_size, spectral.resamples, spectral.as_published_resamples, spectral.bandwidth, spectral.lambdas, perturbed-uniform.size, mnist.size]
    repetitions: 500
    problems:
      - {name: perturbed-uniform, dimension: 1, size: [100, 200, 300, 400, 500], perturbations: [1, 2, 3, 4, 5, 6], total_size: 1000}
      - {name: mnist, size: [100, 200, 300, 400, 500], subset: [1, 2, 3, 4, 5], total_size: 1000}
    methods:
      - {name: spectral, kernel: gaussian, regularizer: [tikhonov, showalter], bandwidth: 1}
