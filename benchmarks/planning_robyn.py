"""Robyn's reference plans beside ours, for the same model and limits, both under our response function."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

import mmm

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference" / "robyn"


def against_robyn(reference: Path = REFERENCE) -> pd.DataFrame:
    """A row for each plan and pattern. Robyn plans an even spend; our default keeps the flighting."""
    cases = []
    for path in sorted((reference / "own").glob("allocator_*.json")):
        stored = json.loads(path.read_text())
        run = mmm.import_robyn(path.with_name(stored["model_file"])).run
        cases += [(f"{stored['candidate']} {name}", run, plan) for name, plan in stored["allocator"].items()]
    demo = json.loads((reference / "demo" / "allocator.json").read_text())
    export, data = reference / "demo" / f"RobynModel-{demo['model']}.json", reference / "demo" / "data.csv"
    cases.append(("demo max_response", mmm.import_robyn(export, data).run, demo))
    return pd.DataFrame(
        {"case": f"{name}, {pattern}", **_compared(run, plan, pattern)}
        for name, run, plan in cases
        for pattern in ("today", "even")
    )


def _compared(run: mmm.Run, plan: dict[str, Any], pattern: str) -> dict[str, float]:
    names = {paid.exposure or paid.spend or name: name for name, paid in run.config.media.items()}
    rows = {names[row["channels"]]: row for row in plan["table"]}
    first = plan["table"][0]
    periods = int(first["periods"].split()[0])
    common = {"dates": (first["date_min"], first["date_max"]), "pattern": pattern, "bold": True}
    spend = {name: round(row["optmSpendUnit"] * periods, 2) for name, row in rows.items()}
    fixed = {name: [value, value] for name, value in spend.items()}
    robyn = mmm.allocate(run, budget=sum(spend.values()), channels=fixed, **common).summary
    # Robyn drops a channel without effect to 0, below its own bound. We get the same freedom.
    limits = {
        name: [
            min(row["constr_low_abs"] * periods, spend[name]),
            max(row["constr_up_abs"] * periods, spend[name]),
        ]
        for name, row in rows.items()
    }
    goal = {"budget": robyn.planned_spend}
    if plan["arguments"]["scenario"] == "target_efficiency":
        goal = {"target_roas": robyn.planned_roi}
    ours = mmm.allocate(run, channels=limits, **goal, **common).summary
    responses = [each.response + each.gain.value for each in (robyn, ours)]
    return {
        "robyn_response": responses[0],
        "our_response": responses[1],
        "above_robyn": responses[1] / responses[0] - 1,
    }
