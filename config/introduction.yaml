experiments:
  introduction:
    title: Why MMD misses a fine difference, and how regularization recovers it
    notebook: introduction
    repetitions: 200
    measurements:
      - {name: ripple, frequency: [1, 2, 4, 6, 8, 12]}
