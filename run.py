"""Install linreg into .venv, then start it. Needs only Python 3.11 or later.

python run.py [FILE] [--port N] [--host H]    open the app
python run.py test [pytest's arguments]       run the tests
python run.py lint                            run ruff and mypy
python run.py bench [part ...]                run the benchmarks
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
TASKS = {
    "test": [["pytest", "-n", "2", "--dist", "loadfile"]],
    "lint": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]],
    "bench": [["benchmarks"]],
}


def install(extra: str) -> None:
    """Install once, and again whenever the dependencies change."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = VENV / f"installed-{extra}-{hashlib.sha256(lists).hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", flush=True)
    if not any(VENV.glob("installed-*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    project = f".[{extra}]" if extra else "."
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-e", project], cwd=ROOT, check=True)
    done.touch()


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments and arguments[0] in TASKS else ""
    install(task)
    if not task:
        subprocess.run([str(Path(PYTHON).with_name("linreg-explorer")), *arguments], check=True)
    for command in TASKS.get(task, []):
        subprocess.run([PYTHON, "-m", *command, *arguments[1:]], cwd=ROOT, check=True)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("linreg needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
