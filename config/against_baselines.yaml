experiments:
  gaussian-shift:
    title: Gaussian shift
    notebook: against_baselines
    guessed: [gaussian-shift.size, mmdagg.kernel]
    repetitions: 200
    problems:
      - {name: gaussian-shift, size: 200, dimension: [1, 10, 20, 50, 100], shift: [0, 0.05, 0.1, 0.3, 0.5, 0.7, 1]}
    methods:
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}

  gaussian-scale:
    title: Gaussian scale
    notebook: against_baselines
    guessed: [gaussian-scale.size, mmdagg.kernel]
    repetitions: 200
    problems:
      - {name: gaussian-scale, size: 200, dimension: [1, 10, 20, 50, 100], scale: [1, 1.011579, 1.273503, 1.603245, 2.018366, 2.540973, 3.198895]}
    methods:
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}

  cauchy:
    title: Cauchy shift
    notebook: against_baselines
    guessed: [mmdagg.kernel]
    repetitions: 200
    problems:
      - {name: cauchy-shift, size: 500, dimension: [1, 10, 20, 50], shift: [0, 0.05, 0.1, 0.3, 0.5, 0.7, 1]}
    methods:
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}

  von-mises-fisher:
    title: Von Mises–Fisher
    notebook: against_baselines
    guessed: [mmdagg.kernel]
    repetitions: 200
    problems:
      - {name: von-mises-fisher, size: 500, dimension: [10, 20, 50, 100], concentration: [1, 2, 4, 6, 8]}
    methods:
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}

  watson:
    title: Watson mixture
    notebook: against_baselines
    guessed: [mmdagg.kernel]
    repetitions: 200
    problems:
      - {name: watson, size: 500, dimension: [10, 20], concentration: [1, 2, 4, 6, 8]}
    methods:
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}
