experiments:
  figure-2b:
    title: 'Figure 2b: von Mises–Fisher'
    notebook: figure_2b
    guessed: [spectral.split_size, spectral.resamples, spectral.as_published_resamples, spectral.bandwidth, spectral.lambdas, mmdagg.kernel]
    repetitions: 500
    problems:
      - {name: von-mises-fisher, size: 500, dimension: [10, 20, 50, 100], concentration: [1, 2, 4, 6, 8]}
    methods:
      - {name: spectral, kernel: gaussian, regularizer: [tikhonov, showalter], bandwidth: [0.5, 1, 2]}
      - {name: mmdagg, kernel: gaussian}
