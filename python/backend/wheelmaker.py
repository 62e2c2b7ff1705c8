"""Builds the wheel, for pip and for `make wheel`. It needs make and Go, and no Python package.

usage: wheelmaker.py DIR
"""

import base64
import hashlib
import platform
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# This goes on the path. It does not import the package, as xarray takes longer to import than most runs take to sum.
LAUNCHER = b"""#!python
import importlib.util, os, sys
command = os.path.join(importlib.util.find_spec("hsbdiag").submodule_search_locations[0], "native", "bin", "hsbdiag")
os.execv(command, ["hsbdiag", *sys.argv[1:]])
"""


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    """The hook of PEP 517. It returns the name of the wheel."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    stem = f"{project['name']}-{project['version']}"
    tag = f"py3-none-manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"
    metadata = [
        "Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {project['version']}",
        f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {name}" for name in project["dependencies"]),
    ]
    package = ROOT / "python" / "hsbdiag"
    files = {f"hsbdiag/{path.name}": path.read_bytes() for path in sorted(package.glob("*.*"))}
    files |= native_files()
    files[f"{stem}.data/scripts/hsbdiag"] = LAUNCHER
    files[f"{stem}.dist-info/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{stem}.dist-info/METADATA"] = "\n".join([*metadata, ""]).encode()
    files[f"{stem}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()

    wheel = Path(wheel_directory, f"{stem}-{tag}.whl")
    wheel.parent.mkdir(parents=True, exist_ok=True)
    write_wheel(wheel.with_suffix(".new"), files, f"{stem}.dist-info/RECORD")
    wheel.with_suffix(".new").replace(wheel)
    return wheel.name


def native_files() -> dict[str, bytes]:
    """Returns the command, the library and all that they need, by their names in the wheel."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["make", "-s", "-C", str(ROOT), "native", f"NATIVE={folder}"], check=True)
        paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        return {f"hsbdiag/native/{path.relative_to(folder)}": path.read_bytes() for path in paths}


def write_wheel(path: Path, files: dict[str, bytes], record_name: str) -> None:
    """Writes some files, and the record of their hashes."""
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in {**files, record_name: f"{record}{record_name},,\n".encode()}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith("/hsbdiag") else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=4)


if __name__ == "__main__":
    print(Path(sys.argv[1], build_wheel(sys.argv[1])))
