# Figures 1 to 5 of the paper's first version. A list of values stands for each of them in turn.
experiments:
  figure-1a:
    title: "Figure 1a: perturbed uniform, d = 1"
    notebook: figure_1a
    guessed: B = 250, s = 50 and the three bandwidths
    repetitions: 500
    problems:
      - &uniform-1d {name: perturbed-uniform, dimension: 1, size: 500, perturbations: [1, 2, 3, 4, 5, 6]}
    methods:
      - &near-median
        name: spectral
        kernel: [gaussian, laplace]
        regularizer: [tikhonov, showalter]
        bandwidth: [0.5, 1, 2]
      - &mmdagg-1d {name: mmdagg-powers, kernel: [gaussian, laplace], weights: increasing, lowest: -6, highest: -2}

  figure-1b:
    title: "Figure 1b: perturbed uniform, d = 2"
    notebook: figure_1b
    guessed: B = 250, s = 50 and the three bandwidths
    repetitions: 500
    problems:
      - &uniform-2d {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: [1, 2, 3]}
    methods:
      - *near-median
      - &mmdagg-2d-gaussian {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: -4, highest: 0}
      - &mmdagg-2d-laplace {name: mmdagg-powers, kernel: laplace, weights: decreasing, lowest: -2, highest: 2}

  figure-2a:
    title: "Figure 2a: MNIST"
    notebook: figure_2a
    guessed: B = 250, s = 50, the three bandwidths and MMDAgg's range of l
    repetitions: 500
    problems:
      - &mnist {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
    methods:
      - *near-median
      - &mmdagg-mnist-gaussian {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: 10, highest: 14}
      - &mmdagg-mnist-laplace {name: mmdagg-powers, kernel: laplace, weights: decreasing, lowest: 14, highest: 18}

  figure-2b:
    title: "Figure 2b: von Mises–Fisher"
    notebook: figure_2b
    guessed: B = 250, s = 50, the three bandwidths and MMDAgg's collection
    repetitions: 500
    problems:
      - {name: von-mises-fisher, size: 500, dimension: [10, 20, 50, 100], concentration: [1, 2, 4, 6, 8]}
    methods:
      - &gaussian-near-median {<<: *near-median, kernel: gaussian}
      - {name: mmdagg, kernel: gaussian}

  figure-3a:
    title: "Figure 3a: the bandwidth, perturbed uniform, d = 1"
    notebook: figure_3
    guessed: B = 250, s = 50 and the bandwidths
    repetitions: 500
    problems: [*uniform-1d]
    methods:
      - &multiples {<<: *near-median, bandwidth: [0.01, 0.1, 0.5, 1, 2, 10, 100]}
      - &fixed {<<: *near-median, relative: false, bandwidth: [0.001, 0.01, 0.1, 1]}
      - *mmdagg-1d

  figure-3b:
    title: "Figure 3b: the bandwidth, perturbed uniform, d = 2"
    notebook: figure_3
    guessed: B = 250, s = 50 and the bandwidths
    repetitions: 500
    problems: [*uniform-2d]
    methods: [*multiples, *fixed, *mmdagg-2d-gaussian, *mmdagg-2d-laplace]

  figure-3c:
    title: "Figure 3c: the bandwidth, MNIST"
    notebook: figure_3
    guessed: B = 250, s = 50, the bandwidths and MMDAgg's range of l
    repetitions: 500
    problems: [*mnist]
    methods:
      - *multiples
      - {<<: *fixed, bandwidth: [0.1, 1, 10, 100]}
      - *mmdagg-mnist-gaussian
      - *mmdagg-mnist-laplace

  figure-4:
    title: "Figure 4: adapting over λ and the bandwidth together"
    notebook: figure_4
    guessed: B = 250, s = 50 and the three fixed bandwidths
    repetitions: 500
    problems: [*uniform-1d, *uniform-2d]
    methods:
      - {<<: *gaussian-near-median, bandwidth: [0.5, 1, 2, adaptive]}
      - {<<: *gaussian-near-median, bandwidth: adaptive, resamples: 1999, where: {dimension: 1}}

  figure-5:
    title: "Figure 5: unbalanced samples"
    notebook: figure_5
    guessed: B = 250, s = 50, the median bandwidth, N + M = 1000 and its splits
    repetitions: 500
    problems:
      - {<<: *uniform-1d, size: [100, 200, 300, 400, 500], total_size: 1000}
      - {<<: *mnist, size: [100, 200, 300, 400, 500], total_size: 1000}
    methods:
      - {<<: *gaussian-near-median, bandwidth: 1}
