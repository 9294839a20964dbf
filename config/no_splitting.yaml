experiments:
  no-splitting:
    title: 'Open question: the paper''s test with and without splitting'
    notebook: no_splitting
    repetitions: 300
    problems:
      - {name: perturbed-uniform, dimension: 1, perturbations: 2, size: 200}
      - {name: gaussian-shift, dimension: 1, shift: 0.25, size: 200}
      - {name: synthetic, case: [mixture, correlated-10d], size: 200}
    methods:
      - {name: spectral, split_size: [20, 50, 100]}
      - {name: unsplit, split_size: [20, 50, 100]}
