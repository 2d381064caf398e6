"""model.json: all that later commands need, so that loading never refits."""

import hashlib
import json
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from mmm.config import Config
from mmm.consensus import Consensus
from mmm.dataset import Calendar, Dataset, Event, Finding, LiftTest
from mmm.errors import InputError
from mmm.model import CONSENSUS, Model, Structure
from mmm.model.baseline.terms import Baseline, Term
from mmm.model.noise import Noise
from mmm.output import MODEL_FILE
from mmm.results.arrays import decoded, encoded
from mmm.results.input_paths import located, names_only
from mmm.results.migration import migrated
from mmm.results.run import Run
from mmm.results.validated import read_validations
from mmm.search import SearchResult
from mmm.search.convergence import Convergence
from mmm.version import __version__

FORMAT_VERSION = 3
_FORMAT = "mmm model"
_LARGEST_FILE = 2**31
_DATASET_ARRAYS = ("target", "present", "excluded", "spend", "activity", "population")
_NOISE_ARRAYS = tuple(field.name for field in fields(Noise))
_CONSENSUS_ARRAYS = ("r_hat", "ess", "data_weight")
_FRONT_TYPES = {"front": "Int64", "cluster": "Int64"}

RunSource = Run | str | Path
"""A run, its folder, or its model file."""


def load(source: RunSource, model: str | None = None, *, needs_spend: bool = True) -> Run:
    """Open a saved run. Nearly all that follows a run is about money, so one without any is refused."""
    run = _opened(source, model)
    if needs_spend and not run.dataset.has_spend:
        raise InputError(
            "This needs spend, and the run's channels have only exposure. Add their spend, or give each a "
            "rough price with `unit_cost`, and run again."
        )
    return run


def _opened(source: RunSource, model: str | None) -> Run:
    if isinstance(source, Run):
        return source.using(model)
    if not isinstance(source, str | PathLike):
        raise InputError(f"Give what `mmm.run` returned, or a run's folder, not a {type(source).__name__}.")
    path = Path(source) / MODEL_FILE if Path(source).is_dir() else Path(source)
    if not path.exists() and (inside := sorted(path.parent.glob(f"*/{MODEL_FILE}"))):
        raise InputError(f"There is no {path}. Give one run's folder, such as {inside[0].parent}.")
    stored = _read(path)
    try:
        run = _decode_run(migrated(stored["run"], stored["format_version"]), path.parent)
    except (KeyError, TypeError, ValueError) as error:
        # The checksum held, so this is how some version of mmm wrote it.
        raise InputError(
            f"{path} holds something that mmm {__version__} doesn't know. It was written by "
            f"{stored.get('written_by')}: open it with that version or a later one."
        ) from error
    return replace(run, validations=read_validations(path.parent, run.interval_model)).using(model)


def model_text(run: Run) -> str:
    content = _encode_run(run)
    header = {"format": _FORMAT, "format_version": FORMAT_VERSION, "written_by": f"mmm {__version__}"}
    return json.dumps(header | {"checksum": _checksum(content), "run": content}, allow_nan=False)


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over 2 GB, which no model is. Give the folder that `mmm run` wrote.")
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"Can't read {path}: {error.strerror}. Give the folder that `mmm run` wrote."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is damaged: it isn't whole JSON. Restore it, or run the config again."
        ) from None
    if not isinstance(stored, dict) or stored.get("format") != _FORMAT:
        raise InputError(f"{path} is not an mmm model. For a Robyn export, use `mmm import-robyn`.")
    version = stored.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this mmm reads up to version {FORMAT_VERSION}. "
            "It comes from a newer mmm: upgrade to open it."
        )
    if version not in range(1, FORMAT_VERSION + 1) or stored.get("checksum") != _checksum(stored.get("run")):
        raise InputError(f"{path} is damaged or was edited. Restore it, or run the config again.")
    return stored


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _encode_run(run: Run) -> dict[str, Any]:
    search, consensus, baseline = run.search, run.consensus, run.structure.baseline
    return {
        "headline": run.headline,
        "config": _encode_config(run.config),
        "findings": _plain(run.findings),
        "history": list(run.history),
        "dataset": _encode_dataset(run.dataset),
        "baseline": {"terms": _plain(baseline.terms), "time_columns": encoded(baseline.time_columns)},
        "profiles": _encode_each(run.structure.profiles),
        "funnel": _encode_each(run.structure.funnel),
        "search": {
            "selected": search.selected,
            "reason": search.reason,
            "evaluated": search.evaluated,
            "convergence": _plain(search.convergence),
            "cloud": encoded(search.cloud),
            "front": {name: _encode_column(column) for name, column in search.front.items()},
            "models": _encode_model(search.models),
        },
        "consensus": consensus
        and {
            "sweeps": consensus.sweeps,
            "share_data_weight": consensus.share_data_weight,
            **_encode_arrays(consensus, _CONSENSUS_ARRAYS),
            "draws": _encode_model(consensus.model),
            "conflicts": _plain(consensus.conflicts),
        },
    }


def _encode_config(config: Config) -> Any:
    return _without_infinities(names_only(config).model_dump(mode="json"))


def _decode_run(stored: dict[str, Any], folder: Path) -> Run:
    baseline = Baseline(
        _typed(stored["baseline"]["terms"], Term), decoded(stored["baseline"]["time_columns"])
    )
    structure = Structure(
        located(Config.model_validate(stored["config"]), folder),
        _decode_dataset(stored["dataset"]),
        baseline,
        _decode_each(stored["profiles"]),
        _decode_each(stored["funnel"]),
    )
    found, weighed = stored["search"], stored["consensus"]
    search = SearchResult(
        pd.DataFrame({name: decoded(column) for name, column in found["front"].items()}).astype(_FRONT_TYPES),
        _decode_model("", structure, found["models"]),
        found["selected"],
        found["reason"],
        _typed(found["convergence"], Convergence),
        decoded(found["cloud"]),
        found["evaluated"],
    )
    consensus = weighed and Consensus(
        _decode_model(CONSENSUS, structure, weighed["draws"]),
        conflicts=_typed(weighed["conflicts"], Finding),
        share_data_weight=weighed["share_data_weight"],
        sweeps=weighed["sweeps"],
        **_decode_arrays(weighed, _CONSENSUS_ARRAYS),
    )
    findings = _typed(stored["findings"], Finding)
    return Run(structure, search, consensus, findings, stored["headline"], tuple(stored["history"]))


def _encode_model(model: Model) -> dict[str, Any]:
    """Each array is (draws, markets), and the baseline's has an axis for its terms too."""
    channels = {
        name: model.parameters(channel) | {"coefficient": model.coefficients[:, :, channel]}
        for channel, name in enumerate(model.dataset.channels)
    }
    return {
        "channels": {name: _encode_each(own) for name, own in channels.items()},
        "baseline_coefficients": encoded(model.baseline_coefficients),
        "noise": _encode_arrays(model.noise, _NOISE_ARRAYS),
    }


def _decode_model(model_id: str, structure: Structure, stored: dict[str, Any]) -> Model:
    channels = [stored["channels"][name] for name in structure.dataset.channels]
    coefficients = np.stack([decoded(own["coefficient"]) for own in channels], axis=2)
    shapes = np.zeros((*coefficients.shape, structure.shape_size))
    for channel, layout in enumerate(structure.layouts):
        for key, place in layout.places.items():
            shapes[:, :, channel, place] = decoded(channels[channel][key])
    noise = Noise(**_decode_arrays(stored["noise"], _NOISE_ARRAYS))
    return Model(model_id, structure, shapes, coefficients, decoded(stored["baseline_coefficients"]), noise)


def _encode_dataset(dataset: Dataset) -> dict[str, Any]:
    return {
        "calendar": _plain((dataset.calendar,)),
        "window": [int(dataset.window.start), int(dataset.window.stop)],
        "markets": list(dataset.markets),
        "paid": list(dataset.paid),
        "organic": list(dataset.organic),
        "lift_tests": _plain(dataset.lift_tests),
        "findings": _plain(dataset.findings),
        "events": _plain(dataset.events),
        "controls": _encode_each(dataset.controls),
        "gauges": _encode_each(dataset.gauges),
        **_encode_arrays(dataset, _DATASET_ARRAYS),
    }


def _decode_dataset(stored: dict[str, Any]) -> Dataset:
    return Dataset(
        calendar=_typed(stored["calendar"], Calendar)[0],
        window=slice(*stored["window"]),
        markets=tuple(stored["markets"]),
        paid=tuple(stored["paid"]),
        organic=tuple(stored["organic"]),
        lift_tests=_typed(stored["lift_tests"], LiftTest),
        findings=_typed(stored["findings"], Finding),
        events=_typed(stored["events"], Event),
        controls=_decode_each(stored["controls"]),
        gauges=_decode_each(stored["gauges"]),
        **_decode_arrays(stored, _DATASET_ARRAYS),
    )


def _without_infinities(settings: dict[str, Any]) -> dict[str, Any]:
    """JSON has no number for an open limit. As text, the schema reads it back."""
    return json.loads(json.dumps(settings), parse_constant=str)


def _plain(records: tuple[Any, ...]) -> list[Any]:
    return TypeAdapter(list[Any]).dump_python(list(records), mode="json")


def _typed(records: list[Any], kind: Any) -> tuple[Any, ...]:
    return tuple(TypeAdapter(list[kind]).validate_python(records))


def _encode_each(arrays: dict[str, Any]) -> dict[str, Any]:
    return {name: encoded(array) for name, array in arrays.items()}


def _decode_each(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: decoded(array) for name, array in stored.items()}


def _encode_arrays(owner: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: encoded(getattr(owner, name)) for name in names}


def _decode_arrays(stored: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: decoded(stored[name]) for name in names}


def _encode_column(column: pd.Series) -> Any:
    return encoded(column.to_numpy()) if column.dtype.kind == "f" else column.tolist()
