"""Runs the command.

It is a process of its own, and so shares no HDF5 with netCDF4 or h5py, outlives no fork, and can always be stopped.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import xarray as xr

from ._server import Server
from ._types import Setting

NATIVE = Path(__file__).parent / "native"

# The command draws its progress as a line that starts with a return and ends with the code to erase the rest.
PROGRESS = re.compile(rb"\r([^\r\n\x1b]*)\x1b\[K")


@dataclass
class Outcome:
    """What the command has left."""

    exit_code: int
    output: str
    messages: str


def execute(server: Server, arguments: list[str], settings: Mapping[str, Setting]) -> Outcome:
    """Runs the command to its end, or kills it if this thread is interrupted."""
    config = server.folder / "settings.yaml"
    plain = {key: as_plain(server, key, value) for key, value in settings.items() if value is not None}
    config.write_text(json.dumps(plain, indent=1, ensure_ascii=False), encoding="utf-8")  # JSON is also YAML.
    command = [str(NATIVE / "bin" / "hsbdiag"), arguments[0], "--config", str(config), *arguments[1:]]
    # The command has work of its own, even if this process is one of many that Slurm or MPI has started.
    environment = {**os.environ, "HSBDIAG_ALONE": "1", "HSBDIAG_SERVED_FROM": str(server.folder)}
    output = server.folder / "output"
    with output.open("wb") as stdout, subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, env=environment, bufsize=0
    ) as process:
        try:
            assert process.stderr is not None
            messages = follow(process.stderr)
            process.wait()
        except BaseException:
            process.terminate()
            raise
    messages = re.sub(re.escape(str(config)) + r"(:\d+|: line \d+)?", "settings", messages)
    return Outcome(process.returncode, output.read_text(errors="replace"), server.restore_paths(messages))


def follow(stream: IO[bytes]) -> str:
    """Returns the command's messages. On a terminal or in a notebook, it shows the progress meanwhile."""
    is_watched = "ipykernel" in sys.modules or sys.stderr is not None and sys.stderr.isatty()
    text, width = b"", 0
    while part := stream.read(1 << 16):
        text += part
        if is_watched and (lines := PROGRESS.findall(text)):
            line = lines[-1].decode(errors="replace")
            print("\r" + line.ljust(width), end="" if line else "\r", file=sys.stderr, flush=True)
            width = len(line)
        text = PROGRESS.sub(b"", text)
    return text.decode(errors="replace")


def as_plain(server: Server, key: str, value: object) -> object:
    """Returns a setting in the types that JSON has. A Dataset becomes a path."""
    if isinstance(value, xr.Dataset):
        return server.place([value], "mesh_mask" if key == "mesh" else key)[0]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (np.ndarray, np.generic, xr.DataArray)):
        return np.asarray(value).tolist()
    if isinstance(value, Mapping):
        return {name: as_plain(server, name, item) for name, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [as_plain(server, key, item) for item in value]
    return value
