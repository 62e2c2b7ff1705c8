"""The four commands, as functions."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import xarray as xr

from ._cluster import current_client, lazy_datasets, loader_on, sum_on_cluster
from ._errors import HsbdiagError, HsbdiagWarning
from ._process import Outcome, execute
from ._records import dataset_of_result
from ._server import Server, load_here
from ._types import Json, OneSource, Setting, Source
from ._verdicts import Check, Comparison, Location

EXIT_CODES_OF_VERDICTS = (0, 1, 3)
EXIT_CODE_OF_INTERRUPT = 130


def run(source: Source, mesh: OneSource | None = None, **settings: Setting) -> xr.Dataset:
    """Returns the contents and the budget, by time and, if asked, by region and layer.

    Args:
        source: A folder, a file, a pattern, a Zarr store or a Dataset, or a list of those.
        mesh: The areas and the mask, if they are neither in the source nor beside its file.
        settings: Any key of the settings file, with _ for -, and `series` for `from`.

    Raises:
        HsbdiagError: The input cannot be used.
    """
    answer = _ask("run", [source], {"mesh": mesh, **settings})
    return dataset_of_result(answer.result, answer.columns)


def check(source: Source, mesh: OneSource | None = None, **settings: Setting) -> Check:
    """Returns the verdict on conservation. It takes the arguments of `run`."""
    answer = _ask("check", [source], {"mesh": mesh, **settings})
    return Check(answer.result, answer.text)


def locate(source: Source, mesh: OneSource | None = None, **settings: Setting) -> Location:
    """Finds the columns that leak, from the lateral transports. It takes the arguments of `run`."""
    answer = _ask("locate", [source], {"mesh": mesh, **settings})
    return Location(answer.result, answer.text)


def compare(a: OneSource, b: OneSource, mesh: OneSource | None = None, **settings: Setting) -> Comparison:
    """Says whether two runs or saved results are the same. With no tolerance, they must have the same bits."""
    if not all(isinstance(side, (str, os.PathLike, xr.Dataset)) for side in (a, b)):
        raise TypeError("each side of a comparison is one path or one Dataset")
    answer = _ask("compare", [a, b], {"mesh": mesh, **settings})
    if answer.result["same"] and answer.result["records_unmatched"]:
        message = f"{answer.result['records_unmatched']} records are on one side only; complete=True makes that fail"
        warnings.warn(message, HsbdiagWarning, stacklevel=2)
    return Comparison(answer.result, answer.text)


@dataclass
class _Answer:
    result: Json
    text: str  # for people
    columns: list[Json]  # the units and the meaning of each number of a run


def _ask(command: str, sides: list[Source], keywords: Mapping[str, Setting]) -> _Answer:
    settings = {"from" if key == "series" else key.replace("_", "-"): value for key, value in keywords.items()}
    if command != "run" and settings.get("output"):
        raise TypeError(f"{command} takes no output; save the .details of its result")
    sources = [_listed(side) for side in sides]
    client = current_client()
    with Server(loader_on(client) if client else load_here) as server:
        for side in sources:
            # The columns and the staged sums are never saved, so no worker could send them.
            if client and lazy_datasets(side) and command != "locate" and settings.get("sum") != "ddpdd":
                settings["cache"] = server.folder / "cache"
                sum_on_cluster(client, server, side, settings)
        saved, columns = server.folder / "result.json", server.folder / "columns.json"
        flags = ["--format", "json"] if command == "run" else ["--format", "table", "-o", str(saved)]
        paths = [path for side in sources for path in server.place(side)]
        outcome = execute(server, [command, *flags, "--", *paths], settings)
        _raise_if_failed(outcome, server.failure)
        # Every number of a result is a float. An integer of Python could not hold the sign of a zero.
        result = json.loads(outcome.output, parse_int=float) if command == "run" else json.loads(saved.read_bytes())
        _warn(outcome)
        described = json.loads(columns.read_bytes()) if command == "run" else []
    return _Answer(_with_true_paths(result, server), server.restore_paths(outcome.output), described)


def _listed(source: Source) -> list[OneSource]:
    """Returns each part of a source, and opens those that are Zarr stores."""
    parts = list(source) if isinstance(source, (list, tuple)) else [source]
    listed: list[OneSource] = []
    for part in parts:
        if isinstance(part, xr.Dataset):
            listed.append(part)
        elif not isinstance(part, (str, os.PathLike)):
            raise TypeError(f"a source is a path or an xarray.Dataset, and not a {type(part).__name__}")
        elif any(Path(part, name).exists() for name in (".zgroup", "zarr.json")):
            store = xr.open_dataset(part, engine="zarr", decode_cf=False, chunks={} if current_client() else None)
            store.encoding["source"] = os.fspath(part)
            listed.append(store)
        else:
            listed.append(part)
    return listed


def _raise_if_failed(outcome: Outcome, cause: Exception | None) -> None:
    if outcome.exit_code == EXIT_CODE_OF_INTERRUPT:
        raise KeyboardInterrupt
    if outcome.exit_code not in EXIT_CODES_OF_VERDICTS:
        before, found, message = ("\n" + outcome.messages).partition("\nhsbdiag: ")
        if not found:
            message = f"the command ended with the status {outcome.exit_code}{before}"
        raise HsbdiagError(message.strip()) from cause


def _warn(outcome: Outcome) -> None:
    for warning in ("\n" + outcome.messages).split("\nwarning: ")[1:]:
        warnings.warn(warning.strip(), HsbdiagWarning, stacklevel=4)


def _with_true_paths(result: Json, server: Server) -> Json:
    def restore(value: object) -> object:
        if isinstance(value, dict):
            return {key: restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return [restore(item) for item in value]
        return server.restore_paths(value) if isinstance(value, str) else value

    return {key: value if key == "records" else restore(value) for key, value in result.items()}
