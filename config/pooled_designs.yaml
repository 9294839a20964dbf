experiments:
  pooled-designs:
    title: 'Our extension: the pooled test''s power under each design'
    notebook: pooled_designs
    repetitions: 200
    measurements:
      - {name: pooled-design-power, case: [along, across, against, pairs, donors, donors-in-batches, five-groups]}
