"""Runs a server and logs what it binds, reads and writes. It refuses every outgoing call.

python -m tests.hosting.watcher FOLDER linreg-explorer|streamlit ARGUMENT...
"""

import gc
import json
import os
import sys
import time
from pathlib import Path
from threading import Thread

import pandas as pd

OUTGOING = ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname")


def audit(event, details):
    if event == "socket.bind":
        print(json.dumps(["bound", details[1][0]]), file=log)
    elif event in OUTGOING and "127.0.0." not in repr(
        details[:1] if "get" in event else details[1]
    ):
        print(json.dumps(["called", repr(details)]), file=log)
        raise OSError("refused by the test")
    elif event == "open" and isinstance(details[0], str | Path):
        path, writes = str(details[0]), details[2] & (os.O_WRONLY | os.O_RDWR)
        if "__pycache__" not in path and not path.startswith(str(folder / "draft")):
            print(json.dumps(["wrote" if writes else "read", path]), file=log)


def holders_of(word):
    seen, found, waiting = {id(word)}, set(), gc.get_objects()
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if type(item) is bytes and word.encode() in item:
            found.add("bytes")
        elif type(item) is pd.DataFrame and word in list(item.columns):
            found.add("DataFrame")
        waiting += gc.get_referents(item)
    return sorted(found)


def answer_questions():
    while True:
        time.sleep(0.05)
        if (question := folder / "question").exists():
            word = question.read_text()
            question.unlink()
            (folder / "draft").write_text(json.dumps(holders_of(word)))
            (folder / "draft").replace(folder / "answer")


if __name__ == "__main__":
    folder, sys.argv = Path(sys.argv[1]), sys.argv[2:]
    log = (folder / "log").open("w", buffering=1)
    sys.addaudithook(audit)
    Thread(target=answer_questions, daemon=True).start()
    if sys.argv[0] == "streamlit":
        from streamlit.web.cli import main
    else:
        from linreg.ui.hosting.launcher import main
    main()
