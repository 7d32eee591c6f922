"""Builds a wheel for each system into dist/, or into the directory given. It needs Go and hatchling."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

package = Path(__file__).resolve().parent.parent
output = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else package / "dist"
for platform in runpy.run_path(str(package / "hatch_build.py"))["PLATFORMS"]:
    system, architecture = platform.split("/")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(output)]
    subprocess.run(build, cwd=package, env=os.environ | {"GOOS": system, "GOARCH": architecture}, check=True)
