experiments:
  split-size:
    title: How many rows to set aside
    notebook: split_size
    repetitions: 200
    problems:
      - {name: gaussian-shift, size: 200, dimension: 20, shift: [0, 0.05, 0.1, 0.3, 0.5, 0.7, 1]}
      - {name: von-mises-fisher, size: 500, dimension: 20, concentration: [1, 2, 4, 6, 8]}
      - {name: watson, size: 500, dimension: 20, concentration: [1, 2, 4, 6, 8]}
    methods:
      - {name: spectral, split_size: [20, 50, 100]}
      - {name: spectral, split_size: 200, where: {size: 500}}
      - {name: mmdagg, kernel: gaussian}

  split-size-scripts:
    title: "The authors' scripts: the rows set aside, on all their other problems"
    notebook: split_size
    guessed: [gaussian-shift.size, gaussian-scale.size]
    repetitions: 200
    problems:
      - {name: gaussian-shift, size: 200, dimension: [1, 10, 20, 50, 100], shift: &shifts [0, 0.05, 0.1, 0.3, 0.5, 0.7, 1]}
      - {name: gaussian-scale, size: 200, dimension: [1, 10, 20, 50, 100], scale: [1, 1.011579, 1.273503, 1.603245, 2.018366, 2.540973, 3.198895]}
      - {name: cauchy-shift, size: 500, dimension: [1, 10, 20, 50], shift: *shifts}
      - {name: von-mises-fisher, size: 500, dimension: [10, 20, 50, 100], concentration: [1, 2, 4, 6, 8]}
      - {name: watson, size: 500, dimension: [10, 20], concentration: [1, 2, 4, 6, 8]}
    methods:
      # The first shares its outcomes with the other experiments; its published rule reads 60 permutations.
      - {name: spectral, split_size: 20}
      - {name: spectral, resamples: 60, split_size: [50, 100], repetitions: 40}
      - {name: spectral, resamples: 60, split_size: 200, where: {size: 500}, repetitions: 40}
