"""Install linreg into .venv, then start it. Needs only Python 3.11 or later.

python run.py [FILE] [--port N] [--host H]    open the app
python run.py test [pytest's arguments]       run the tests
python run.py lowest [pytest's arguments]     run the core and table tests on the oldest libraries
python run.py lint                            run ruff, mypy and import-linter
python run.py bench [part ...]                run the benchmarks
"""

import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
PYTEST = ["pytest", "-n", "2", "--dist", "loadfile"]
TASKS = {
    "test": [PYTEST],
    "lowest": [[*PYTEST, "tests/core", "tests/tables"]],
    "lint": [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["lint-imports"],
    ],
    "bench": [["python", "-m", "benchmarks"]],
}


def install(extra: str, lowest: bool) -> Path:
    """Install once, and again whenever the dependencies change. Gives the folder of programs."""
    folder = ROOT / (".venv-lowest" if lowest else ".venv")
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = folder / f"installed-{extra}-{hashlib.sha256(lists).hexdigest()[:12]}"
    if not done.exists():
        print(f"Installing into {folder}. This takes a minute or two, once.", flush=True)
        if not any(folder.glob("installed-*")):
            venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        wanted = ["-e", f".[{extra}]" if extra else "."]
        if lowest:
            bounds = re.findall(r"([\w-]+)(?:\[\w+\])?[>~]=([\d.]+)", lists.decode())
            pins = folder / "pins.txt"
            pins.write_text("".join(f"{name}=={bound}\n" for name, bound in bounds))
            wanted += ["--constraint", str(pins), "--no-compile"]
        pip = [str(folder / PROGRAMS / "python"), "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, *wanted], cwd=ROOT, check=True)
        done.touch()
    return folder / PROGRAMS


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments and arguments[0] in TASKS else ""
    lowest = task == "lowest"
    programs = install("test" if lowest else task, lowest)
    if not task:
        subprocess.run([str(programs / "linreg-explorer"), *arguments], check=True)
    for program, *options in TASKS.get(task, []):
        subprocess.run([str(programs / program), *options, *arguments[1:]], cwd=ROOT, check=True)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("linreg needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
