experiments:
  adaptation:
    title: The price of adapting over λ and over kernels
    notebook: adaptation
    repetitions: 50
    measurements:
      - {name: adaptation, frequency: [2, 4, 8], draws: 8}
      - {name: adaptation, frequency: 16, draws: 5}
      - {name: adaptation, frequency: 2, doublings: 3, draws: 3}
