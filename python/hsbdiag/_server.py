"""Serves Datasets to the command. The Go package internal/store/served is the other side."""

import json
import os
import socket
import struct
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import xarray as xr

from ._types import Json, OneSource
from ._variables import Array, Loader, StoredVariable, describe_attributes, stored_variables

NOT_COPIED = b"\0"  # The command says this if it may not copy an answer out of this process's memory.


def load_here(variable: xr.Variable) -> Array:
    """Loads a block on the calling thread, as the command has several ask at once."""
    return np.asarray(variable.compute(scheduler="synchronous"))


def origin_of(dataset: xr.Dataset) -> str:
    """Returns the file that a Dataset came from, or "". Arithmetic leaves its name only with the coordinates."""
    if dataset.encoding.get("source"):
        return str(dataset.encoding["source"])
    origins = {str(v.encoding["source"]) for v in dataset.variables.values() if v.encoding.get("source")}
    return origins.pop() if len(origins) == 1 else ""


class Server(ExitStack):
    """A private folder with the headers of some Datasets, and a socket on which their values can be asked for."""

    def __init__(self, load: Loader = load_here) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="hsbdiag-"))).resolve()
        self.load = load
        self.shares: dict[int, Json] = {}  # by the id of a Dataset that a cluster sums
        self.failure: Exception | None = None  # the first of those that loading a block has raised
        self._variables: list[StoredVariable] = []
        self._true_names: dict[Path, str] = {}  # what each header stands for, where its name had to change
        self._true_folders: dict[Path, str] = {}  # what each folder of headers stands for

        descriptor = os.open(self.folder, os.O_RDONLY)
        self.callback(os.close, descriptor)
        listener = self.enter_context(socket.socket(socket.AF_UNIX))
        listener.settimeout(None)
        listener.bind(f"/proc/self/fd/{descriptor}/socket")  # The folder's own path may be too long for an address.
        listener.listen(socket.SOMAXCONN)
        acceptor = threading.Thread(target=self._accept, args=(listener,), daemon=True)
        acceptor.start()
        self.callback(acceptor.join)
        self.callback(listener.shutdown, socket.SHUT_RDWR)

    def place(self, sources: Sequence[OneSource], default_name: str = "dataset") -> list[str]:
        """Returns a path for each source.

        A Dataset that was opened from a file takes the place of that file, so the mesh and the namelist beside it are
        found as the command finds them.
        """
        paths = []
        folders: dict[str, Path] = {}
        for source in sources:
            if not isinstance(source, xr.Dataset):
                paths.append(os.fspath(source))
                continue
            stated = origin_of(source)
            origin = Path(stated or default_name)
            home = str(origin.absolute().parent) if stated and origin.is_file() else ""
            name = origin.name if ".nc" in origin.name else origin.stem + ".nc"
            if home not in folders:
                folders[home] = self.folder / str(len(self._true_folders)) / "data"
                folders[home].mkdir(parents=True)
                self._true_folders[folders[home]] = home
            while (folders[home] / name).exists():  # The command reads a number as it would a date.
                name = name.replace(".nc", f"_{len(paths)}.nc", 1)
            (folders[home] / name).write_text(json.dumps(self._header(source)))
            paths.append(str(folders[home] / name))
            if stated and not home:
                self._true_names[folders[home] / name] = stated
        for home, folder in folders.items():
            for name in set(os.listdir(home) if home else []) - set(os.listdir(folder)):
                (folder / name).symlink_to(Path(home, name))
        return paths

    def has_lazy_fields(self) -> bool:
        """Reports whether any field with levels and records has still to be loaded or computed."""
        return any(v.variable.ndim > 3 and not v.variable._in_memory for v in self._variables)

    def restore_paths(self, text: str) -> str:
        """Takes the private folders out of some text that the command has written."""
        for header, origin in self._true_names.items():
            text = text.replace(str(header), origin)
        for folder, home in self._true_folders.items():
            text = text.replace(f"{folder}/", f"{home}/" if home else "").replace(str(folder), home or ".")
        return text

    def _header(self, dataset: xr.Dataset) -> Json:
        unlimited = set(dataset.encoding.get("unlimited_dims") or ())
        variables = []
        for variable in stored_variables(dataset, self.load):
            variables.append(variable.header(len(self._variables), unlimited))
            self._variables.append(variable)
        attrs = describe_attributes(dataset.attrs)
        return {"Attrs": attrs, "Variables": variables, "Share": self.shares.get(id(dataset))}

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):  # That is how the listener says that it has been shut down.
            while True:
                threading.Thread(target=self._answer_all, args=(listener.accept()[0],), daemon=True).start()

    def _answer_all(self, connection: socket.socket) -> None:
        connection.settimeout(None)
        with suppress(OSError), connection, connection.makefile("rb") as requests:  # The command may be stopped.
            for line in requests:
                try:
                    answer = self._answer(json.loads(line))
                except Exception as error:  # It may be that of any store or computation. The command reports it.
                    self.failure = self.failure or error
                    message = (str(error) or repr(error)).encode(errors="replace")
                    connection.sendall(struct.pack("<qQ", -len(message), 0) + message)
                    return
                connection.sendall(struct.pack("<qQ", answer.nbytes, answer.ctypes.data))
                if requests.read(1) == NOT_COPIED:
                    connection.sendall(answer.data)
                del answer

    def _answer(self, request: Json) -> Array:
        variable = self._variables[request["Number"]]
        values = variable.whole_array()
        if values is None or request["Start"] is not None:
            values = variable.block(request["Start"] or [], request["Count"] or [], self.load)
            return values.reshape(-1).view("u1")
        return values.reshape(-1).view("u1")[request["Offset"]:][:request["Length"]]
