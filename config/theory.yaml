# The theorems, measured. A list stands for each of its values, and experiments that name the same
# measurement share its outcomes. decay is β or τ, and smoothness is θ.
experiments:
  introduction:
    title: Why MMD misses a fine difference, and how regularization recovers it
    notebook: introduction
    repetitions: 200
    measurements:
      - {name: ripple, frequency: [1, 2, 4, 6, 8, 12]}

  polynomial-rates:
    title: Separation rates under polynomial decay
    notebook: polynomial_rates
    repetitions: 40
    measurements:
      - &middle {name: oracle-boundary, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: 1, lowest: 3, highest: 30}
      - &slow {<<: *middle, statistic: [tikhonov, showalter], smoothness: 0.5, highest: 160}
      - &slow-mmd {<<: *slow, statistic: mmd, highest: 40}
      - &smooth {<<: *middle, smoothness: 2, highest: 10}
      - &heavy {<<: *middle, decay: 1.5, highest: 50}
      - &light {<<: *middle, decay: 3, smoothness: 0.5, highest: 50}
      - &lightest {<<: *middle, decay: 4, smoothness: 0.5}
      # θβ = ½, just outside the safe range.
      - {<<: *middle, smoothness: 0.25, highest: 64, steps: 5}
      # One fine circle for every frequency, to show that cutting the spectrum short is harmless.
      - {<<: *middle, statistic: tikhonov, least_points: 512, trials: 30}
      - {name: hardest, statistic: [mmd, tikhonov, showalter], decay: 2, smoothness: [0.25, 0.5, 1]}

  permutation-rates:
    title: Separation rates of the test as it is run
    notebook: permutation_rates
    repetitions: 40
    measurements:
      - &permuted {name: permutation-boundary, statistic: [tikhonov, showalter], decay: 2, smoothness: 1, lowest: 2, highest: 20, steps: 5}
      - {<<: *permuted, smoothness: 0.5}
      - {<<: *permuted, decay: 3, smoothness: 0.5}
      - {<<: *middle, statistic: [mmd, showalter]}
      - {<<: *slow, statistic: showalter}
      - *slow-mmd
      - {<<: *light, statistic: [mmd, showalter]}
      - &defaults {name: defaults-boundary, decay: 2, smoothness: 0.5, lowest: 1, highest: 2, steps: 2, least_points: 96, points_per_wave: 3, trials: 25}
      - {<<: *defaults, lowest: 3, highest: 3}
      - {<<: *defaults, name: counted-defaults-boundary, highest: 3, steps: 3}
      - {<<: *defaults, name: counted-defaults-boundary, lowest: 4, highest: 32, steps: 4}

  exponential-rates:
    title: Separation rates under exponential decay
    notebook: exponential_rates
    repetitions: 50
    measurements:
      - &exponential {name: oracle-boundary, statistic: [tikhonov, showalter], spectrum: exponential, decay: 0.5, smoothness: 1, lowest: 4, highest: 24, least_points: 80, points_per_wave: 3}
      - {<<: *exponential, statistic: mmd, highest: 14}
      - {<<: *exponential, name: finite-rank-boundary, statistic: showalter, kept_frequencies: 2, least_points: 16}
      - {<<: *exponential, name: permutation-boundary, statistic: showalter, highest: 14, least_points: 56}

  lower-bound:
    title: The lower bound at finite sample sizes
    notebook: lower_bound
    repetitions: 40
    measurements: [*middle, *slow, *slow-mmd, *smooth, *heavy, *light, *lightest]

  adaptation:
    title: The price of adapting over λ and over kernels
    notebook: adaptation
    repetitions: 50
    measurements:
      - {name: adaptation, frequency: [2, 4, 8], draws: 8}
      - {name: adaptation, frequency: 16, draws: 5}
      - {name: adaptation, frequency: 2, doublings: 3, draws: 3}

  set-aside:
    title: How many rows to set aside
    notebook: set_aside
    repetitions: 40
    measurements:
      - {name: split-power, smoothness: 0.25, frequency: 8, size: 1000}
      - {name: split-power, smoothness: 0.5, frequency: 8, size: 8000}
      - {name: split-power, smoothness: 1, frequency: 8, size: 512000}
      - {name: spectrum-error, frequency: [4, 16]}
      # θ < 1/4β, where the best λ is out of reach of any s ≤ ν.
      - &rough {name: permutation-boundary, statistic: showalter, decay: 2, smoothness: 0.05, lowest: 4, highest: 64, steps: 5}
      - {<<: *rough, name: oracle-boundary}
      - {<<: *permuted, statistic: showalter}
      - {<<: *rough, name: oracle-boundary, smoothness: 1, lowest: 2, highest: 20}
      - {name: qualified-boundary, qualification: 0.25, tuned_for: [0.25, 0.5], decay: 3, smoothness: 0.5, lowest: 4, highest: 20, steps: 3, points_per_wave: 4}

  identities:
    title: Identities, assumptions and thresholds
    notebook: identities
    repetitions: 50
    measurements:
      - {name: identities, regularizer: [tikhonov, showalter, cutoff]}
      - {name: distances}
      - {name: bias}
      - {name: blindness, regularizer: [tikhonov, showalter, cutoff]}
      - {name: thresholds, theorem: [1, 4]}

  strings:
    title: Strings, through a kernel of the user's own
    notebook: strings
    repetitions: 1000
    measurements:
      - {name: strings, repeat: [0, 0.025, 0.05, 0.075, 0.1]}
