"""Fits for the yardsticks, made by whichever mmm comes first on the path. It uses only the documented API.

`benchmarks.yardstick` runs this file as a script, and talks to it in pickles: a request in, an answer out.
"""

import os
import pickle
import sys
import time
from typing import Any

import mmm


def answer(request: dict[str, Any]) -> dict[str, Any]:
    started = time.process_time()
    run = mmm.run(request["config"], request["data"], request["lift_tests"])
    if request["model"]:
        run = run.using(request["model"])
    found = {"channels": run.channels}
    if request["forecast"] is not None:
        found["forecast"] = mmm.forecast(run, request["forecast"]).periods
    if request["allocate"] is not None:
        found["plan"] = mmm.allocate(run, **request["allocate"]).channels
    return found | {"cpu_seconds": time.process_time() - started}


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a fit prints must stay out of the answers
    with mmm.compute(workers=1):
        while sys.stdin.buffer.peek(1):
            pickle.dump(answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    main()
