"""Compiles the command into the wheel, for the system that GOOS and GOARCH name or else for this one."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).parent
# A source distribution has its own copy of the Go module.
MODULE = HERE / "go" if (HERE / "go").is_dir() else HERE.parent.parent

# The command is linked statically, so on Linux it suits any C library.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def command_version() -> str:
    [version] = re.findall(r'const version = "(.+)"', (MODULE / "cmd/netfit/main.go").read_text(encoding="utf-8"))
    return str(version)


def go(*args: str) -> str:
    if shutil.which("go") is None:
        raise RuntimeError("building netfit needs Go, from https://go.dev/dl; a wheel does not")
    environment = os.environ | {"CGO_ENABLED": "0"}
    return subprocess.run(["go", *args], cwd=MODULE, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


class CompileCommand(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(path): f"go/{path.relative_to(MODULE).as_posix()}" for path in go_sources()}
            return
        system, architecture, suffix = go("env", "GOOS", "GOARCH", "GOEXE").splitlines()
        # An editable install runs the package where its source is.
        folder = HERE / "src/netfit/bin" if version == "editable" else Path(self.scratch.name)
        command = folder / f"netfit{suffix}"
        go("build", "-buildvcs=false", "-ldflags=-s -w", "-trimpath", "-o", str(command), "./cmd/netfit")
        build_data["force_include"] |= {str(command): f"netfit/bin/{command.name}", str(MODULE / "LICENSE"): "netfit/LICENSE"}
        build_data["pure_python"] = False
        if platform := PLATFORMS.get(f"{system}/{architecture}"):
            build_data["tag"] = f"py3-none-{platform}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def go_sources() -> list[Path]:
    template = "{{if and .Module .Module.Main}}{{.Dir}}\n{{range .EmbedFiles}}{{$.Dir}}/{{.}}\n{{end}}{{end}}"
    paths = [Path(line) for line in go("list", "-deps", "-f", template, "./cmd/netfit").splitlines() if line]
    sources = [file for path in paths for file in ([*path.glob("*.go"), *path.glob("*.s")] if path.is_dir() else [path])]
    return [MODULE / "go.mod", MODULE / "go.sum", MODULE / "LICENSE", *(s for s in sources if not s.name.endswith("_test.go"))]
