"""What lift tests do where the true ROIs are known. Run: python examples/check_against_a_truth.py"""

import mmm

market = mmm.simulate("always_on", seed=1)
table = market.totals[["roi"]].rename(columns={"roi": "true"})
for name, tests in (("without tests", None), ("with two tests", market.lift_tests)):
    table[name] = mmm.run(market.config, market.data, tests).channels.set_index("channel")["roi"]
print(table.round(2))
