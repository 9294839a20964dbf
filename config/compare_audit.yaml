experiments:
  compare-audit:
    title: 'Our extension: the explanations that compare gives'
    notebook: compare_audit
    repetitions: 600
    measurements:
      - {name: compare-audit, case: ['null', null-three-groups, null-batches, null-pairs, null-16-donors, null-8-donors, null-donors-in-both, null-orders]}
      - {name: compare-audit, case: [shift, shift-mixed, shift-batches, dependence], repetitions: 400}
      - {name: compare-audit, case: [shift-1-of-100, empty-identifiers, new-category, sentinel, interaction], repetitions: 200}
      - {name: compare-audit, case: [broken-copies, broken-series, broken-strata], repetitions: 200}
