# The further experiments of the journal version.
experiments:
  gaussian-shift:
    title: Gaussian shift
    notebook: against_baselines
    guessed: B = 250, N = M = 200 and MMDAgg's collection
    repetitions: 200
    problems:
      - &shift
        name: gaussian-shift
        size: 200
        dimension: [1, 10, 20, 50, 100]
        shift: &shifts [0, 0.05, 0.1, 0.3, 0.5, 0.7, 1]
    methods: &against-baselines
      - {name: spectral, split_size: 20}
      - {name: mmdagg, kernel: gaussian}
      - {name: energy}
      - {name: ks}

  gaussian-scale:
    title: Gaussian scale
    notebook: against_baselines
    guessed: B = 250, N = M = 200 and MMDAgg's collection
    repetitions: 200
    problems:
      - name: gaussian-scale
        size: 200
        dimension: [1, 10, 20, 50, 100]
        # 1, then 10^(0.005, 0.105, …, 0.505)
        scale: [1, 1.011579, 1.273503, 1.603245, 2.018366, 2.540973, 3.198895]
    methods: *against-baselines

  cauchy:
    title: Cauchy shift
    notebook: against_baselines
    guessed: B = 250 and MMDAgg's collection
    repetitions: 200
    problems:
      - {name: cauchy-shift, size: 500, dimension: [1, 10, 20, 50], shift: *shifts}
    methods: *against-baselines

  von-mises-fisher:
    title: Von Mises–Fisher
    notebook: against_baselines
    guessed: B = 250 and MMDAgg's collection
    repetitions: 200
    problems:
      - &fisher {name: von-mises-fisher, size: 500, dimension: [10, 20, 50, 100], concentration: [1, 2, 4, 6, 8]}
    methods: *against-baselines

  watson:
    title: Watson mixture
    notebook: against_baselines
    guessed: B = 250 and MMDAgg's collection
    repetitions: 200
    problems:
      - &watson {name: watson, size: 500, dimension: [10, 20], concentration: [1, 2, 4, 6, 8]}
    methods: *against-baselines

  split-size:
    title: How many rows to set aside
    notebook: split_size
    guessed: B = 250, N = M = 200 for the Gaussians, and these three problems in d = 20
    repetitions: 200
    problems:
      - {<<: *shift, dimension: 20}
      - {<<: *fisher, dimension: 20}
      - {<<: *watson, dimension: 20}
    methods:
      - {name: spectral, split_size: [20, 50, 100]}
      - {name: spectral, split_size: 200, where: {size: 500}}
      - {name: mmdagg, kernel: gaussian}

  sample-size:
    title: Power against the sample size
    notebook: sample_size
    guessed: B = 250 and MMDAgg's collection
    repetitions: 200
    problems:
      - {name: perturbed-uniform, dimension: 2, perturbations: 2, size: [500, 800, 1100, 1400, 1700]}
      - {name: perturbed-uniform, dimension: 2, perturbations: 3, size: [2500, 3000, 3500, 4000]}
      - {name: watson, dimension: 20, concentration: 6, size: [500, 800, 1200, 1600, 2000]}
    methods: *against-baselines
