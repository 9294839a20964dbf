experiments:
  as-published:
    title: From the authors' result to a fair comparison
    notebook: as_published
    headline: >-
      We ran the authors' comparisons at their own settings, and then made one correction at a time. Three things
      separate the two verdicts. The published power of MMDAgg on the perturbed uniform came from samples that share
      points, a fault of MMDAgg's experiment and not of these authors. Their scripts use too few permutations for their
      rule to keep the level, and their README recommends more. And MMDAgg's package has better bandwidths for MNIST
      than its paper, from which the plotted figures come. The numbers are the test's lead in mean power.
    repetitions: 200
    problems:
      - &line {name: perturbed-uniform, dimension: 1, size: 500, perturbations: &six [1, 2, 3, 4, 5, 6]}
      - {<<: *line, flaw: shared-stream, paired: true}
      - &square {name: perturbed-uniform, dimension: 2, size: 2000, perturbations: &three [1, 2, 3]}
      - {<<: *square, flaw: [shared-stream, positive-signs], paired: true}
      - {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
      # P = Q, to find the published rule's true size, and the threshold that makes that 0.05.
      - {<<: *line, perturbations: 0}
      - {<<: *square, perturbations: 0}
      - {name: mnist, size: 500, subset: 6}
    methods:
      # The authors' test as their scripts run it.
      - &scripts {name: spectral, split_size: 20, resamples: 60, where: &d1 {dimension: 1, flaw: none, perturbations: *six}}
      - {<<: *scripts, where: &mnist {subset: [1, 2, 3, 4, 5]}}
      - {<<: *scripts, where: {dimension: 2, flaw: [none, positive-signs], perturbations: *three}}
      - {<<: *scripts, where: &null-uniform {perturbations: 0}, repetitions: 400}
      - {<<: *scripts, where: &null-mnist {subset: 6}, repetitions: 400}
      # The same test with enough permutations for the valid rules.
      - &valid {name: spectral, split_size: 20, resamples: 999, as_published_resamples: 999, min_p: true, where: *d1}
      - {<<: *valid, where: *mnist}
      - {<<: *valid, where: &d2 {dimension: 2, flaw: none, perturbations: *three}}
      - {<<: *valid, where: *null-uniform, repetitions: 400}
      - {<<: *valid, where: *null-mnist, repetitions: 400}
      # MMDAgg with the settings behind the figures that the authors plot.
      - {name: mmdagg-powers, kernel: gaussian, weights: increasing, lowest: -6, highest: -2, where: {dimension: 1, perturbations: *six}}
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: -4, highest: 0, where: {dimension: 2, flaw: [none, shared-stream], perturbations: *three}}
      - {name: mmdagg-powers, kernel: gaussian, weights: decreasing, lowest: 12, highest: 16, where: *mnist}
      # The baselines at their authors' defaults. Where that is slow they have fewer resamples
      # or repetitions.
      - &agg {name: mmdagg, as_published: true, resamples: 2000, where: *d1}
      - {<<: *agg, where: *mnist, repetitions: 100}
      - {<<: *agg, resamples: 500, where: *d2}
      - &fuse {name: mmdfuse, as_published: true, resamples: 2000, where: *d1}
      - {<<: *fuse, resamples: 500, where: *mnist, repetitions: 100}
      - {<<: *fuse, resamples: 500, where: *d2}
      - {name: mmd, where: *d1}
      - {name: mmd, where: *mnist}
      - {name: mmd, where: *d2}
