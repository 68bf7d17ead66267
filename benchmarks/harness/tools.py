"""Install mini-trellis as a user would, and its peers, into a scratch folder. Nothing is installed globally."""

import os
import shutil
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

FAST_RESUME = "fast-resume>=2.14,<3"
QMD = "@tobilu/qmd@2"
_REPOSITORY = Path(__file__).parent.parent.parent
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"


@dataclass(frozen=True)
class Tools:
    """Paths of programs. An optional peer that is absent is None, and its rows are skipped."""

    ours: str
    python: str
    fr: str | None
    qmd: str | None
    rg: str | None

    @classmethod
    def find(cls, scratch: Path) -> "Tools":
        ours = shutil.which("mini-trellis", path=scratch / "bin")
        python = shutil.which("python", path=scratch / "tools" / "mini-trellis" / _SCRIPTS)
        if not ours or not python:
            raise SystemExit(f"Nothing is installed in {scratch} yet. Leave out --no-install.")
        qmd = shutil.which("qmd", path=scratch / "npm" / "node_modules" / ".bin") if _node_runs_qmd() else None
        return cls(ours, python, shutil.which("fr", path=scratch / "bin"), qmd, shutil.which("rg"))


def install(scratch: Path, with_qmd: bool) -> None:
    variables = os.environ | {
        "UV_TOOL_DIR": str(scratch / "tools"),
        "UV_TOOL_BIN_DIR": str(scratch / "bin"),
        "UV_CACHE_DIR": str(scratch / "uv-cache"),
        "UV_PYTHON": sys.executable,
        "npm_config_cache": str(scratch / "npm-cache"),
    }

    def run(*command: object, check: bool = True) -> None:
        subprocess.run([str(word) for word in command], env=variables, check=check)

    uv = shutil.which("uv") or _install_uv(scratch / "uv")
    run(uv, "build", "--quiet", "--wheel", "--clear", "--out-dir", scratch / "dist", _REPOSITORY)
    [wheel] = (scratch / "dist").glob("*.whl")
    run(uv, "tool", "install", "--quiet", "--reinstall-package", "mini-trellis", wheel)
    run(uv, "tool", "install", "--quiet", FAST_RESUME, check=False)
    if with_qmd and _node_runs_qmd() and (npm := shutil.which("npm")):
        # Its install scripts only fetch what vector search needs, and keyword search is what we time.
        quiet = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        run(npm, "install", *quiet, "--prefix", scratch / "npm", QMD, check=False)


def _install_uv(folder: Path) -> Path:
    if not shutil.which("uv", path=folder / _SCRIPTS):
        venv.create(folder, with_pip=True)
        subprocess.run([folder / _SCRIPTS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return folder / _SCRIPTS / "uv"


def _node_runs_qmd() -> bool:
    node = shutil.which("node")
    return bool(node) and int(subprocess.check_output([node, "--version"], text=True)[1:].split(".")[0]) >= 22
