"""Runs the command as a child process. cmd/netfit/bridge.go is the other end."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy.typing as npt

from ._types import Progress

EXECUTABLE = Path(__file__).parent / "bin" / ("netfit.exe" if os.name == "nt" else "netfit")
# Seconds that an abandoned command may take to remove what it had begun to write.
CLEAN_UP_TIME = 1.0

Content: TypeAlias = Sequence[bytes | npt.NDArray[Any]]
"""A file's bytes, in pieces so that arrays need no copy."""


class Error(Exception):
    """The command failed. This class itself stands for a crash or a kill."""


class DataError(Error, ValueError):
    """The data cannot be used, or the output cannot be written."""


class UsageError(Error, ValueError):
    """A keyword has a value that it cannot have, or excludes another."""


@dataclass
class Outcome:
    printed: bytes
    messages: list[str]
    # files has each of the job's outputs under its name, or, for a directory, under "name/file".
    files: dict[str, bytes]

    def directory(self, name: str) -> dict[str, bytes]:
        return {path.removeprefix(f"{name}/"): content for path, content in self.files.items() if path.startswith(f"{name}/")}


@dataclass
class Job:
    """One run of the command, as a value that can be sent to another machine.

    It runs in a scratch directory that holds its inputs, and to which relative paths refer.
    """

    arguments: list[str]
    inputs: dict[str, Content] = field(default_factory=dict)
    # outputs gives the path of each file or directory that is wanted back.
    outputs: dict[str, str] = field(default_factory=dict)

    def add_directory(self, name: str, files: Mapping[str, bytes]) -> None:
        self.inputs |= {f"{name}/{file}": [content] for file, content in files.items()}


def run(job: Job, progress: Progress | None = None, *, once: bool = False) -> Outcome:
    """A job that is run once gives up its inputs, so that they do not take memory beside the command's."""
    with tempfile.TemporaryDirectory(prefix="netfit-") as name:
        scratch = Path(name)
        _write(job.inputs, scratch)
        if once:
            job.inputs.clear()
        messages = _execute(job.arguments, scratch, progress)
        files: dict[str, bytes] = {}
        for output, path in job.outputs.items():
            files |= _collect(output, scratch / path)
        return Outcome((scratch / "printed").read_bytes(), messages, files)


def _write(inputs: Mapping[str, Content], scratch: Path) -> None:
    for path, content in inputs.items():
        (scratch / path).parent.mkdir(exist_ok=True)
        with (scratch / path).open("wb") as file:
            for piece in content:
                file.write(memoryview(piece))


def _collect(output: str, path: Path) -> dict[str, bytes]:
    if not path.is_dir():
        return {output: path.read_bytes()}
    # A directory of the user's may hold other things too.
    model = path / "model.json"
    listed = [path / entry["name"] for entry in json.loads(model.read_bytes())["files"]] if model.exists() else None
    return {f"{output}/{file.name}": file.read_bytes() for file in ([model, *listed] if listed else path.glob("*.csv"))}


def _execute(arguments: list[str], scratch: Path, progress: Progress | None) -> list[str]:
    with (
        (scratch / "printed").open("wb") as printed,
        subprocess.Popen(
            [EXECUTABLE, *arguments],
            cwd=scratch,
            env=os.environ | {"NETFIT_BRIDGE": "python"},
            stdin=subprocess.PIPE,  # the command ends when this closes
            stdout=printed,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child,
    ):
        assert child.stderr is not None
        messages = []
        try:
            for line in child.stderr:
                # Only a crash writes anything but events.
                event: Any = json.loads(line) if line.startswith(b'{"') else {"text": line.decode(errors="replace").rstrip()}
                if "done" not in event:
                    messages.append(event["text"])
                elif progress is not None:
                    progress(event["done"], event["text"])
            child.wait()
        finally:
            _stop(child)
    if child.returncode != 0:
        raise _failure(child.returncode, messages)
    return messages


def _stop(child: "subprocess.Popen[bytes]") -> None:
    assert child.stdin is not None
    child.stdin.close()
    try:
        child.wait(CLEAN_UP_TIME)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
        child.wait()


def _failure(code: int, messages: list[str]) -> Error:
    crashed = any(message.startswith("goroutine ") for message in messages)  # Go's crashes exit with 2 as well
    if code in (1, 2) and messages and not crashed:
        return (DataError if code == 1 else UsageError)(messages[-1])
    ending = f"was ended by signal {-code}, as happens when memory runs out" if code < 0 else f"failed with exit code {code}"
    return Error("\n".join([f"the netfit process {ending}", *messages[:40]]))
