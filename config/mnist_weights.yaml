experiments:
  mnist-weights:
    title: MMDAgg on MNIST, with the weights named and the weights plotted
    notebook: mnist_weights
    guessed: [mmdagg-powers.lowest, mmdagg-powers.highest]
    repetitions: 500
    problems:
      - {name: mnist, size: 500, subset: [1, 2, 3, 4, 5]}
    methods:
      - {name: mmdagg-powers, kernel: gaussian, weights: centred, lowest: 10, highest: 14}
      - {name: mmdagg-powers, kernel: gaussian, weights: decreasing, lowest: 12, highest: 16}
      - {name: mmdagg-powers, kernel: laplace, weights: decreasing, lowest: 14, highest: 18}
      - {name: mmdagg-powers, kernel: laplace, weights: increasing, lowest: 10, highest: 14}
      # The control: MMDAgg with other bandwidths than those of its paper.
      - {name: mmdagg, repetitions: 200}
