"""What `validate` found, kept with the run so that every later answer can heed it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import TypeAdapter, ValidationError

from mmm.dataset import Finding
from mmm.errors import InputError
from mmm.model import Model

VALIDATION_FILE = "validation.json"
Grade = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class ValidationRecord:
    model: str
    """`consensus` or `pareto`."""
    fingerprint: str
    """Of the run, so that the record is never taken for another's."""
    findings: tuple[Finding, ...]
    grades: dict[str, Grade]
    """By paid channel. Empty unless planted effects were recovered."""

    def after(self, earlier: "ValidationRecord") -> "ValidationRecord":
        """A check that wasn't run again keeps its result, so that running fewer can't clear a failure."""
        topics = {finding.topic for finding in self.findings}
        kept = tuple(finding for finding in earlier.findings if finding.topic not in topics)
        return ValidationRecord(
            self.model, self.fingerprint, self.findings + kept, self.grades or earlier.grades
        )


_RECORDS = TypeAdapter(tuple[ValidationRecord, ...])


def fingerprint(model: Model) -> str:
    return hashlib.sha256(model.coefficients.astype(np.float32).tobytes()).hexdigest()


def validation_text(records: Sequence[ValidationRecord]) -> str:
    return _RECORDS.dump_json(tuple(records), indent=1).decode()


def read_validations(folder: Path, model: Model) -> tuple[ValidationRecord, ...]:
    """Those in the folder that are of the run whose intervals come from `model`."""
    path = folder / VALIDATION_FILE
    try:
        records = _RECORDS.validate_json(path.read_bytes())
    except FileNotFoundError:
        return ()
    except (OSError, ValidationError):
        raise InputError(
            f"{path} can't be read as what `mmm validate` found. Move it away, and validate again."
        ) from None
    return tuple(record for record in records if record.fingerprint == fingerprint(model))
