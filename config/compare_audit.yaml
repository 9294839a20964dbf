experiments:
  compare-audit:
    title: 'Our extension: the explanations that compare gives'
    notebook: compare_audit
    repetitions: 600
    measurements:
      - {name: compare-audit, case: ['null', null-three-groups, null-batches, null-pairs, null-16-donors, null-8-donors, shift, shift-mixed, shift-batches, shift-1-of-100, dependence]}
