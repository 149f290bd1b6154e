"""The `linreg-explorer` command."""

import argparse
import os
from pathlib import Path

from linreg.errors import LinregError
from linreg.limits import limits
from linreg.locations import APP_FOLDER
from linreg.tables import read_table

FILE_SETTING = "LINREG_FILE"


def main() -> None:
    parser = argparse.ArgumentParser(prog="linreg-explorer", description="Start the linreg app.")
    parser.add_argument("file", nargs="?", type=Path, help="a table to open the app on")
    parser.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    parser.add_argument("--host", default="127.0.0.1", help="default: this computer only")
    arguments = parser.parse_args()
    try:
        options = [f"--server.maxUploadSize={limits().megabytes}"]
        if arguments.file:
            read_table(arguments.file)
            os.environ[FILE_SETTING] = str(arguments.file.resolve())
    except LinregError as refusal:
        parser.error(str(refusal))
    options.append(f"--server.address={arguments.host}")
    if arguments.port is not None:
        options.append(f"--server.port={arguments.port}")

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_FOLDER / "streamlit_app.py"), *options], prog_name="streamlit")
