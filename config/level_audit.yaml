experiments:
  level-audit:
    title: Type-I error of each decision rule
    notebook: level_audit
    repetitions: 2000
    problems:
      - {name: gaussian-shift, size: 200, shift: 0, dimension: [1, 10]}
    methods:
      - {name: spectral, bandwidth: [1, adaptive], split_size: [20, 50], resamples: 60}
      - {name: spectral, bandwidth: [1, adaptive], split_size: [20, 50], resamples: 250, as_published_resamples: 250}
      - {name: spectral, bandwidth: [1, adaptive], split_size: 20, resamples: 1999, as_published_resamples: 1999, where: {dimension: 1}}
      - {name: spectral, split_size: 20, resamples: 999, as_published_resamples: 999, min_p: true}
