experiments:
  figure-3a:
    title: 'Figure 3a: the bandwidth, perturbed uniform, d = 1'
    notebook: figure_3
    guessed: [spectral.split_size, spectral.resamples, spectral.as_published_resamples, spectral.bandwidth, spectral.lambdas]
    repetitions: 500
    problems:
      - {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6]}
    methods:
      - {name: spectral, kernel: [gaussian, laplace], regularizer: [tikhonov, showalter], bandwidth: [0.01, 0.1, 0.5, 1, 2, 10, 100]}
      - {name: spectral, kernel: [gaussian, laplace], regularizer: [tikhonov, showalter], bandwidth: [0.001, 0.01, 0.1, 1], relative: false}
      - {name: mmdagg-powers, kernel: [gaussian, laplace], weights: increasing, lowest: -6, highest: -2}

  figure-3b:
    title: 'Figure 3b: the bandwidth, perturbed uniform, d = 2'
    notebook: figure_3
    guessed: [spectral.split_size, spectral.resamples, spectral.as_published_resamples, spectral.bandwidth, spectral.lambdas]
    repetitions: 500
    problems:
      - {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: [1, 2, 3]}
    methods:
      - {name: spectral, kernel: [gaussian, laplace], regularizer: [tikhonov, showalter], bandwidth: [0.01, 0.1, 0.5, 1, 2, 10, 100]}
      - {name: spectral, kernel: [gaussian, laplace], regularizer: [tikhonov, showalter], bandwidth: [0.001, 0.01, 0.1, 1], relative: false}
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: -4, highest: 0}
      - {name: mmdagg-powers, kernel: laplace, weights: decreasing, lowest: -2, highest: 2}

  figure-3c:
    title: 'Figure 3c: the bandwidth, MNIST'
    notebook: figure_3
    guessed: [spectral.split_size, spectral.resamples, spectral.as_published_resamples, spectral.bandwidth, spectral.lambdas]
    repetitions: 500
    problems:
      - {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
    methods:
      - {name: spectral, kernel: [gaussian, laplace], regularizer: [tikhonov, showalter], bandwidth: [0.01, 0.1, 0.5, 1, 2, 10, 100]}
      - {name: spectral, kernel: [gaussian, laplace], regularizer: [tikhonov, showalter], bandwidth: [0.1, 1, 10, 100], relative: false}
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: 10, highest: 14}
      - {name: mmdagg-powers, kernel: laplace, weights: decreasing, lowest: 14, highest: 18}
