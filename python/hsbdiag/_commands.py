"""The four commands, as functions."""

import json
import os
import re
import warnings
from collections.abc import Mapping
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
THREADS_THAT_WAIT = 2  # Loading a chunk leaves a core idle for part of the time, so some more are asked for at once.

# These are the flags that remedies name.
FLAG = re.compile(
    r"(?<=[ (])--(annual|backend|base|branch|cache|conserved|control|cp|drift-degree|from|ice|latitudes|layers|maps"
    r"|mesh|regions?|rho0|tracers|trends|[a-z-]+-tol)(?=[ ,;)]|$)"
)


def run(source: Source, mesh: OneSource | None = None, **settings: Setting) -> xr.Dataset:
    """Returns the contents and the budget, by time and, if asked, by region and layer.

    Args:
        source: A folder, a file, a pattern, a Zarr store or a Dataset, or a list of those.
        mesh: The areas and the mask, if they are neither in the source nor beside its file.
        settings: Any key of the settings file, with _ for -, and `series` for `from`.

    Raises:
        HsbdiagError: The input cannot be used.
    """
    with _serving() as server:
        text = _ask(server, ["run", "--format", "json"], [source], {"mesh": mesh, **settings}, stacklevel=3)
        columns = json.loads((server.folder / "columns.json").read_bytes())
    # Every number of a result is a float. An integer of Python could not hold the sign of a zero.
    return dataset_of_result(_with_true_paths(json.loads(text, parse_int=float), server), columns)


def check(source: Source, mesh: OneSource | None = None, **settings: Setting) -> Check:
    """Returns the verdict on conservation. It takes the arguments of `run`."""
    return Check(*_judge("check", [source], {"mesh": mesh, **settings}))


def locate(source: Source, mesh: OneSource | None = None, **settings: Setting) -> Location:
    """Finds the columns that leak, from the lateral transports. It takes the arguments of `run`."""
    return Location(*_judge("locate", [source], {"mesh": mesh, **settings}))


def compare(a: OneSource, b: OneSource, mesh: OneSource | None = None, **settings: Setting) -> Comparison:
    """Says whether two runs or saved results are the same. With no tolerance, they must have the same bits."""
    if not all(isinstance(side, (str, os.PathLike, xr.Dataset)) for side in (a, b)):
        raise TypeError("each side of a comparison is one path or one Dataset")
    result, text = _judge("compare", [a, b], {"mesh": mesh, **settings})
    if result["same"] and result["records_unmatched"]:
        message = f"{result['records_unmatched']} records are on one side only; complete=True makes that fail"
        warnings.warn(message, HsbdiagWarning, stacklevel=2)
    return Comparison(result, text)


def _judge(command: str, sides: list[Source], keywords: Mapping[str, Setting]) -> tuple[Json, str]:
    """Returns the JSON of a command that gives a verdict, and its text for people."""
    if keywords.get("output"):
        raise TypeError(f"{command} takes no output; save the .details of its result")
    with _serving() as server:
        saved = server.folder / "result.json"
        text = _ask(server, [command, "--format", "table", "-o", str(saved)], sides, keywords, stacklevel=4)
        result = json.loads(saved.read_bytes())
    return _with_true_paths(result, server), server.restore_paths(text)


def _serving() -> Server:
    client = current_client()
    return Server(loader_on(client) if client else load_here)


def _ask(
    server: Server, arguments: list[str], sides: list[Source], keywords: Mapping[str, Setting], stacklevel: int
) -> str:
    """Runs a command, and returns what it has printed. The stacklevel leads from here to the user's call."""
    settings = {"from" if key == "series" else key.replace("_", "-"): value for key, value in keywords.items()}
    sources = [_listed(side) for side in sides]
    client = current_client()
    # The columns and the staged sums are never saved, so no worker could send them.
    can_share = arguments[0] != "locate" and settings.get("sum") != "ddpdd"
    for side in sources:
        if client and can_share and lazy_datasets(side):
            settings["cache"] = server.folder / "cache"
            sum_on_cluster(client, server, side, settings)
    paths = [path for side in sources for path in server.place(side)]
    if server.has_lazy_fields() and settings.get("threads") is None:
        settings["threads"] = len(os.sched_getaffinity(0)) + THREADS_THAT_WAIT
    outcome = execute(server, [*arguments, "--", *paths], settings)
    _raise_if_failed(outcome, server.failure)
    for warning in ("\n" + outcome.messages).split("\nwarning: ")[1:]:
        warnings.warn(_with_keywords(warning), HsbdiagWarning, stacklevel=stacklevel)
    return outcome.output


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
        raise HsbdiagError(_with_keywords(message)) from cause


def _with_keywords(message: str) -> str:
    """Names each flag of a message as the keyword that stands for it here."""
    return FLAG.sub(lambda flag: ("series" if flag[1] == "from" else flag[1].replace("-", "_")) + "=", message.strip())


def _with_true_paths(result: Json, server: Server) -> Json:
    def restore(value: object) -> object:
        if isinstance(value, dict):
            return {key: restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return [restore(item) for item in value]
        return server.restore_paths(value) if isinstance(value, str) else value

    return {key: value if key == "records" else restore(value) for key, value in result.items()}
