"""Compressed files and zip archives: the file inside, unpacked no further than the size limit."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any

from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.support.wording import listing, quoted
from linreg.tables.formats.kinds import Kind, kind_of, zip_kind
from linreg.tables.formats.source import check_bytes

_DAMAGED = "The compressed file is cut off or damaged."
_LAYERS = 3
_MEMBERS = 10_000
_SNIFFED_MEMBERS = 20
_COMPRESSED: dict[Kind, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_CLUTTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^./]|~\$|thumbs\.db$|desktop\.ini$)|/$")
_TABLE_NAME = re.compile(
    r"(?i)\.([ct]sv|tab|data?|xls[xmb]?|ods|parquet|dta|z?sav|rd(s|a|ata)|jsonl?|arff)(\.\w{2,3})?$"
)
_DOCUMENTATION = re.compile(r"(?i)read.?me|licen[cs]e|code.?book|dictionary|metadata|\.names$")


@dataclass
class Unpacked:
    """A file out of its wrappings. A sheet inside a member is named `member/sheet`."""

    data: bytes
    sheet: str | None  # the sheet that is asked for within this file
    kind: Kind | None = None
    member: str | None = None
    members: list[str] = field(default_factory=list)

    def choose(self, member: str | None, members: list[str]) -> None:
        """Offer the parts of the present member in its place, and go into one of them."""
        if self.member is None:
            self.member, self.members = member, members
        elif len(members) > 1:
            place = self.members.index(self.member)
            self.members[place : place + 1] = [f"{self.member}/{name}" for name in members]
            self.member = f"{self.member}/{member}"


def unpack(file: Unpacked) -> None:
    """Take the wrappings off. After a refusal, `file` still has the members found so far."""
    for layer in range(_LAYERS + 1):
        kind = kind_of(file.data)
        if kind == "zip":
            archive = open_zip(file.data)
            kind = zip_kind(archive.namelist())
        if kind != "zip" and kind not in _COMPRESSED:
            file.kind = kind
            return
        if layer == _LAYERS:
            raise LinregError(
                f"The file is packed more than {_LAYERS} times over. Unpack it first."
            )
        with refusing_damage():
            if kind == "zip":
                stream = open_member(archive, _choose_member(archive, file))
            else:
                stream = _COMPRESSED[kind](io.BytesIO(file.data))
            file.data = stream.read(limits().bytes + 1)
        check_bytes(len(file.data), "The unpacked file")


def open_zip(data: bytes, damaged: str = _DAMAGED) -> zipfile.ZipFile:
    # Listing millions of members would take gigabytes, so their records are counted first.
    if data.count(b"PK\1\2") > _MEMBERS:
        raise LinregError(f"The archive holds more files than the limit of {_MEMBERS:,}.")
    with refusing_damage(damaged):
        return zipfile.ZipFile(io.BytesIO(data))


def _choose_member(archive: zipfile.ZipFile, file: Unpacked) -> str:
    names = [name for name in dict.fromkeys(archive.namelist()) if not _CLUTTER.search(name)]
    if not names:
        raise LinregError("The zip archive is empty.")
    if file.member is not None and len(names) == 1:  # `choose` gives it no name of its own
        return names[0]
    if file.sheet is None:
        name = _likeliest_table(archive, names)
    else:
        name = next((name for name in names if f"{file.sheet}/".startswith(f"{name}/")), "")
        if not name:
            file.choose(None, names)
            raise LinregError(
                f"There is no file {quoted(file.sheet)}; the archive has {listing(names)}."
            )
        file.sheet = file.sheet[len(name) + 1 :] or None
    file.choose(name, names)
    return name


def _likeliest_table(archive: zipfile.ZipFile, names: list[str]) -> str:
    """The largest member that is named like a table, passing over documentation and pictures."""

    def rank(name: str) -> tuple[bool, bool, int]:
        size = archive.getinfo(name).file_size
        return bool(_DOCUMENTATION.search(name)), not _TABLE_NAME.search(name), -size

    ranked = sorted(names, key=rank)
    for name in ranked[:_SNIFFED_MEMBERS]:
        with suppress(LinregError), refusing_damage():
            kind_of(open_member(archive, name).read(4096))
            return name
    return ranked[0]


def open_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise LinregError("The zip archive is protected by a password. Unpack it first.")
    # zipfile puts no bound on what one read unpacks with the other methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LinregError("The zip archive uses a rare kind of compression. Unpack it first.")
    check_bytes(member.file_size, "The unpacked file")
    return archive.open(member)


@contextmanager
def refusing_damage(message: str = _DAMAGED, *others: type[Exception]) -> Iterator[None]:
    damage = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
    errors: tuple[type[Exception], ...] = (*damage, OverflowError, NotImplementedError, *others)
    try:
        yield
    except LinregError:
        raise
    except errors as error:
        raise LinregError(message) from error
