experiments:
  screen-audit:
    title: 'Our extension: small p-values, screens and effects'
    notebook: screen_audit
    repetitions: 200
    measurements:
      - {name: screen-audit, design: [rows, own donors, unequal donors, shared donors], different: [2, 0]}
      - {name: small-p-audit, case: [continuous, counts, donors], repetitions: 10000}
      - {name: screen-p-audit, repetitions: 160}
      - name: effect-audit
        case: [plain, large, unequal spreads, skewed, shares, rare counts, log-normal, 'batches, with gaps', pairs, 16 donors, 8 donors, shared donors, five categories, four groups]
