experiments:
  adjusted-audit:
    title: 'Our extension: the pooled test with covariates and with weights'
    notebook: adjusted_audit
    repetitions: 100
    measurements:
      - {name: covariate-audit, case: &cases [one covariate, five covariates, spread and shape, curved propensity, counts, twenty mixed, donors, real outcomes], rows: 500, repetitions: 300}
      - {name: covariate-audit, case: *cases, rows: 2000, repetitions: 150}
      - {name: covariate-audit, case: [one covariate, five covariates], rows: 1000, shift: 0.4, repetitions: 200}
      - {name: weight-audit, case: [one sample, opposite, two classes, counts], rows: 1000, repetitions: 300}
      - {name: weight-audit, case: one sample, rows: 1000, shift: 0.3, way: [weights, thinning], repetitions: 200}
      # The controls.
      - {name: covariate-audit, case: one covariate, rows: 2000, way: five strata}
      - {name: covariate-audit, case: real outcomes, rows: 500, way: residuals}
      - {name: weight-audit, case: one sample, rows: 1000, way: resampling}
      - {name: weight-audit, case: one sample, rows: 1000, way: thinning, repetitions: 300}
      - {name: covariate-audit, case: *cases, rows: 20000}
