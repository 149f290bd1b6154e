"""Files of each format, written in memory."""

import io
import tempfile
import zipfile
from pathlib import Path

import pyreadstat
import rdata


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def through_disk(write):
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "file"))
        return path.read_bytes()


def dta(frame, **options):
    return through_disk(lambda path: frame.to_stata(path, write_index=False, **options))


def sav(frame, **options):
    return through_disk(lambda path: pyreadstat.write_sav(frame, str(path), **options))


def rds(value, **options):
    return through_disk(lambda path: rdata.write_rds(path, value, **options))


def rda(**objects):
    return through_disk(lambda path: rdata.write_rda(path, objects))
