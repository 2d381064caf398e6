"""Fit the demo, plan its next quarter, and forecast that plan. Run: python examples/plan_next_quarter.py"""

from pathlib import Path

import mmm

CONFIGS = Path(__file__).resolve().parents[1] / "configs"


def plan(run: mmm.Run) -> None:
    print(mmm.roi(run, "last 52")[["channel", "spend", "roi", "roi_low", "roi_high", "marginal_roi"]])

    allocation = mmm.allocate(
        run,
        dates="next 13",
        budget="+10%",
        channels={"radio": "locked", "tv": ["0.8x", "1.5x"]},
        groups={"performance": {"channels": ["search", "display"], "max_share": 0.45}},
    )
    print(allocation)

    # Add what you know of the controls; the forecast says what it assumed for the others.
    forecast = mmm.forecast(run, allocation.plan.assign(promo=0))
    print(forecast)
    for finding in forecast.findings:
        print(f"{finding.topic}: {finding.message}")

    print(mmm.compare(run, CONFIGS / "scenarios.yaml"))


if __name__ == "__main__":
    plan(mmm.run(CONFIGS / "demo.yaml"))
