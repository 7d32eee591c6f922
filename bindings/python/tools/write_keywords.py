"""Writes src/netfit/keywords.py from the flags of the command in this checkout. It needs only Go."""

import json
import os
import subprocess
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
HEAD = '''"""Each command's keywords, for editors and type checkers. Written by tools/write_keywords.py; do not edit."""

from typing import TypedDict

from ._types import Progress, Setting, Table
'''
TYPES = {"file": "Table", "text": "Setting"}

described = subprocess.run(
    ["go", "run", "./cmd/netfit", "describe"],
    cwd=PACKAGE.parent.parent,
    env=os.environ | {"NETFIT_BRIDGE": "python"},
    stdin=subprocess.DEVNULL,
    stdout=subprocess.PIPE,
    check=True,
)
text = HEAD
for command, flags in json.loads(described.stdout).items():
    types = {"progress": "Progress"} | {flag["keywords"][0]: TYPES.get(flag["type"], flag["type"]) for flag in flags}
    if any("k" in flag["keywords"] for flag in flags):
        types["k"] = types["blocks"]
    text += f"\n\nclass {command.title()}Keywords(TypedDict, total=False):\n"
    text += "".join(f"    {keyword}: {kind} | None\n" for keyword, kind in sorted(types.items()) if keyword != "json")
(PACKAGE / "src/netfit/keywords.py").write_text(text, encoding="utf-8", newline="\n")
