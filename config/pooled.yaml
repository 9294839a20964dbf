# Our extension, the pooled test, and the paper's three open questions.
experiments:
  pooled-power:
    title: "Our extension: the pooled test on twelve problems"
    notebook: pooled_power
    repetitions: 1000
    problems:
      - &uniform {name: perturbed-uniform, dimension: 1, perturbations: 2, size: 200}
      - {name: perturbed-uniform, dimension: 2, perturbations: 1, size: 100}
      - {name: mnist, subset: 3, size: 200}
      - &mean {name: gaussian-shift, dimension: 1, shift: 0.25, size: 200}
      - {name: gaussian-shift, dimension: 50, shift: 0.06, size: 200}
      - {name: gaussian-scale, dimension: 20, scale: 1.04, size: 200}
      - {name: cauchy-shift, dimension: 10, shift: 0.3, size: 200}
      - {name: von-mises-fisher, dimension: 20, concentration: 1.6, size: 200}
      - {name: synthetic, case: [mixture, quiet-10d, correlated-10d], size: 200}
      - {name: gaussian-scale, dimension: 5, scale: 1.25, size: 360, total_size: 400}
    methods:
      - {name: pooled}
      # The paper's test sets aside a tenth of the smaller sample, as spectral_test does.
      - &paper-test {name: spectral, split_size: 20, where: {size: 200}}
      - &paper-test-small {name: spectral, split_size: 10, where: {size: 100}}
      - {name: spectral, split_size: 4, where: {size: 360}}
      - {name: mmd}
      - {name: mmdagg}
      - {name: mmdfuse}
      - {name: energy}
      - {name: boosted-trees}

  pooled-more:
    title: "Our extension: the pooled test on further problems and real tables"
    notebook: pooled_power
    repetitions: 200
    problems:
      - name: synthetic
        size: 200
        case: [sparse-shift-100d, sparse-scale-20d, blobs, tails-5d, bimodal-8d, contaminated-10d,
               parity-4d, units-8d, oblique-10d, embedding-200d, counts-30d, ripple-1d]
      - {name: real-table, size: 100, table: breast-cancer, share: 0.1}
      - {name: real-table, size: 100, table: digits, share: 0.2}
      - {name: real-table, size: 100, table: diabetes, share: 0.5}
      # These three played no part in choosing the defaults.
      - {name: real-table, size: 100, table: [wine, iris], share: 0.15}
      - {name: real-table, size: 100, table: cars, share: 0.3}
    methods:
      - {name: pooled}
      - *paper-test
      - *paper-test-small
      - {name: mmd}
      - {name: mmdagg}
      - {name: mmdfuse}
      - {name: energy}
      - {name: boosted-trees}

  pooled-level:
    title: "Our extension: the pooled test's level"
    notebook: pooled_level
    repetitions: 2000
    measurements:
      - name: pooled-audit
        case: [continuous, tied, binary, heavy-tailed, 500-columns, five-groups, binned-coprime,
               batches, donors, donors-in-batches, pairs]
      # Fewer landmarks are quicker, and mean fewer and fuller bins.
      - {name: pooled-audit, case: [5-against-5000, binned-batches, binned-pairs], landmarks: 32}
      - {name: pooled-audit, case: [batches, donors, donors-in-batches], ignore_design: true, landmarks: 32}

  pooled-designs:
    title: "Our extension: the pooled test's power under each design"
    notebook: pooled_designs
    repetitions: 300
    measurements:
      - {name: pooled-design-power, case: [along, across, against, pairs, donors, donors-in-batches, five-groups]}

  no-splitting:
    title: "Open question: the paper's test with and without splitting"
    notebook: no_splitting
    repetitions: 300
    problems:
      - *uniform
      - *mean
      - &harder {name: synthetic, case: [mixture, correlated-10d], size: 200}
    methods:
      - {name: spectral, split_size: [20, 50, 100]}
      - {name: unsplit, split_size: [20, 50, 100]}

  approximations:
    title: "Open question: Nyström and random Fourier features, power against time"
    notebook: approximations
    repetitions: 300
    measurements:
      - {name: approximations, case: correlated-10d, size: 250, bandwidth: 1}
      - {name: approximations, case: blobs, size: 250, bandwidth: 0.01}

  extension-rates:
    title: "Open question: separation rates with few features, and of the pooled test"
    notebook: extension_rates
    repetitions: 20
    measurements:
      - {name: feature-boundary, approximation: exact}
      - {name: feature-boundary, approximation: nystrom, features: [4, 8, 16, 32, 128]}
      - {name: feature-boundary, approximation: fourier, features: [16, 64, 256, 1024, 4096]}
      - &pooled {name: pooled-boundary, decay: 2, smoothness: 0.5, lowest: 2, highest: 2, least_points: 96, points_per_wave: 3, trials: 25, resamples: 39}
      - {<<: *pooled, lowest: 4, highest: 4}
      - {<<: *pooled, lowest: 8, highest: 8}
      - {<<: *pooled, lowest: 16, highest: 16}
      - {name: oracle-boundary, statistic: showalter, decay: 2, smoothness: 0.5, lowest: 2, highest: 16, steps: 4}
      - {name: oracle-boundary, statistic: mmd, decay: 2, smoothness: 0.5, lowest: 2, highest: 8, steps: 4}

  kernel-families:
    title: "Open question: a continuum of bandwidths, and convex combinations, against a grid"
    notebook: kernel_families
    repetitions: 400
    problems: [*uniform, *mean, *harder]
    methods:
      - {name: kernel-family}
