"""How often a change of units in a real spend column passes in silence: `python -m benchmarks.changed_units`.

Each channel of each real table is multiplied by each factor from a random date on, in the middle 60% of its
dates with spend.
"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.real_cases import RealCase, real_files
from mmm.config import load_config
from mmm.errors import InputError
from mmm.inputs import read_dataset

FACTORS = (100, 0.01, 1000, 0.001)


def outcome(file: RealCase, data: pd.DataFrame) -> str:
    try:
        findings = read_dataset(load_config(file.config), data).findings
    except InputError as error:
        if "change of units" not in str(error):
            raise
        return "refused"
    return "pointed out" if any(finding.topic == "Jump" for finding in findings) else "silent"


def planted(file: RealCase, factor: float, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    for name, channel in load_config(file.config).media.items():
        column = channel.spend or name
        active = file.dates[file.data[column] > 0].unique()
        first = active[int(rng.uniform(0.2, 0.8) * len(active))]
        yield file.data.assign(**{column: file.data[column] * np.where(file.dates >= first, factor, 1)})


def main(seed: int) -> None:
    files, rng = real_files(), np.random.default_rng(seed)
    print("as published:", dict(Counter(outcome(file, file.data) for file in files)))
    for factor in FACTORS:
        counts = Counter(outcome(file, data) for file in files for data in planted(file, factor, rng))
        print(f"x {factor:g}:", dict(counts))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
