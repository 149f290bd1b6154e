"""The `linreg-explorer` command."""

import argparse
import os
from pathlib import Path

from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.support.locations import APP_FOLDER, FILE_SETTING
from linreg.tables import read_table
from linreg.workflow.project import as_it_was_read, read_host_file

_LOOPBACK = "127.0.0.1"


def main() -> None:
    parser = argparse.ArgumentParser(prog="linreg-explorer", description="Start the linreg app.")
    parser.add_argument("file", nargs="?", type=Path, help="a table or project to open the app on")
    parser.add_argument("--port", type=_port, help="default: 8501, or the next that is free")
    parser.add_argument("--host", help="0.0.0.0 serves your network; default: this computer only")
    arguments = parser.parse_args()
    try:
        limits()
        if arguments.file:
            _check(arguments.file)
            os.environ[FILE_SETTING] = str(arguments.file.resolve())
    except LinregError as refusal:
        parser.error(str(refusal))
    options = [f"--server.address={arguments.host or _LOOPBACK}"]
    if arguments.port is not None:
        options.append(f"--server.port={arguments.port}")
    if arguments.file and not arguments.host:
        # A web page could otherwise point its own name at this computer, and read the file.
        options += [f"--server.allowedHosts={name}" for name in (_LOOPBACK, "localhost")]

    # Imported late, so that --help and a refusal come at once.
    from streamlit.web.cli import main as streamlit

    from linreg.ui.hosting import server
    from linreg.ui.hosting.warm_up import warm_up

    server.protect()
    if arguments.host:
        server.extra_jobs.append(warm_up)
    streamlit(["run", str(APP_FOLDER / "streamlit_app.py"), *options], prog_name="streamlit")


def _check(path: Path) -> None:
    table, project = read_host_file(path)
    if table and project:
        as_it_was_read(project, lambda options: read_table(table.data, **options))
    elif table:
        read_table(table.data)


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to 65535, not {text!r}")
    return int(text)
