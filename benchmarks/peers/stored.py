"""The peers' stored answers: a JSON file for each peer, with an entry for each market."""

import json
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).resolve().parents[1] / "results"
PEERS = ("pymc_marketing", "meridian")


def answers_path(peer: str, *, with_lift_tests: bool) -> Path:
    return RESULTS / f"{peer}{'_lift' if with_lift_tests else ''}.json"


def read_answers(path: Path) -> dict[str, dict[str, Any]]:
    return json.loads(path.read_text()) if path.exists() else {}


def store_answer(path: Path, market: str, answer: dict[str, Any]) -> None:
    answers = read_answers(path) | {market: answer}
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(answers.items())]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
