experiments:
  sample-size:
    title: Power against the sample size
    notebook: sample_size
    guessed: [mmdagg.kernel]
    repetitions: 200
    problems:
      - {name: perturbed-uniform, dimension: 2, perturbations: 2, size: [500, 800, 1100, 1400, 1700]}
      - {name: perturbed-uniform, dimension: 2, perturbations: 3, size: [2500, 3000, 3500, 4000]}
      - {name: watson, dimension: 20, concentration: 6, size: [500, 800, 1200, 1600, 2000]}
    methods:
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}
      - {name: spectral, resamples: 60, split_size: [50, 100, 200], repetitions: 40}
