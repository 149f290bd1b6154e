"""A visitor's work as one value, and the `.linreg` file that holds it (docs/project-file.md).

The work is a JSON manifest and the files that it names by digest. A project file zips the two; the
browser's copy keeps them apart, so that a changed cell does not send a large file again.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args, get_origin

from linreg.datasets import DATASETS
from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.support.settings import Link, as_texts
from linreg.tables import Options, Reading, Table
from linreg.tables.formats.archives import open_member, open_zip, refusing_damage
from linreg.tables.formats.source import check_bytes, read_bytes
from linreg.workflow import links

VERSION = 1
ENDING = ".linreg"
FILE_PARTS = ("table", "second_file")
MOST_MANIFEST_BYTES = 16 * 2**20
_MANIFEST = "linreg-project.json"
_FIRST_NAME_AT = 30  # bytes into a zip
_DAMAGED = "The project file is cut off or damaged."


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)
    digest: str

    @classmethod
    def of(cls, name: str, data: bytes) -> "File":
        return cls(name, data, hashlib.sha256(data).hexdigest())

    @property
    def fingerprint(self) -> str:
        return links.fingerprint(self.digest)


@dataclass(frozen=True)
class Project:
    page: str = "Explore"
    settings: Link = field(default_factory=dict)  # with the table's reading options
    defaults: Link = field(default_factory=dict)  # of the settings that were in use but not set
    table: File | None = None  # None for an example
    read_as: dict[str, Any] = field(default_factory=dict)  # the table's `Options`, guessed or set
    second_file: File | None = None
    second_reading: dict[str, Any] = field(default_factory=dict)
    typed_for: list[str] = field(default_factory=list)  # the columns of the table
    typed: dict[str, list[str]] = field(default_factory=dict)  # feature -> cells

    @property
    def files(self) -> dict[str, bytes]:
        """By digest."""
        return {file.digest: file.data for file in (self.table, self.second_file) if file}

    def manifest(self) -> dict[str, Any]:
        def written(value: object) -> object:
            return {"name": value.name, "sha256": value.digest} if type(value) is File else value

        return {"version": VERSION} | {name: written(v) for name, v in vars(self).items()}

    @classmethod
    def of(cls, manifest: Any, find: Callable[[str], bytes]) -> "Project":
        """`find` gives a digest's bytes, or raises KeyError. Unknown keys are passed over."""
        if not isinstance(manifest, dict) or type(version := manifest.get("version")) is not int:
            raise LinregError(_DAMAGED)
        if version > VERSION:
            raise LinregError(
                f"The project was saved by a newer linreg, in format {version}; "
                f"this one reads up to format {VERSION}. Upgrade linreg to open it."
            )
        parts: dict[str, Any] = {}
        for name, kind in cls.__annotations__.items():
            if (value := manifest.get(name)) is None:
                continue
            if kind == File | None:
                value = _file(value, find)
            elif not _is_a(value, kind):
                raise LinregError(_DAMAGED)
            parts[name] = value
        project = cls(**parts)
        try:
            Reading(**project.second_reading), Reading(**project.read_as)
            Options(**project.read_as), _reading(project.settings)
        except (TypeError, ValueError) as error:
            raise LinregError(_DAMAGED) from error
        if not all([version > 0, *project.settings.values(), *project.defaults.values()]):
            raise LinregError(_DAMAGED)
        return project


def is_project(name: str, data: bytes) -> bool:
    """By its name or, as mail and course sites rename files, by its first member's."""
    first = data[_FIRST_NAME_AT : _FIRST_NAME_AT + len(_MANIFEST)]
    return name.lower().endswith(ENDING) or first == _MANIFEST.encode()


def pack(project: Project) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps(project.manifest(), indent=1))
        for digest, data in project.files.items():
            archive.writestr(_member(digest), data)
    return packed.getvalue()


def unpack(data: bytes) -> Project:
    with refusing_damage(_DAMAGED):
        archive = open_zip(data, _DAMAGED)
        if _MANIFEST not in archive.namelist():
            raise LinregError(f"It is not a linreg project: it holds no {_MANIFEST}.")

        def read(name: str) -> bytes:
            # Asked for no size, zipfile would unpack all there is, whatever the member declares.
            return open_member(archive, name).read(archive.getinfo(name).file_size)

        described = archive.getinfo(_MANIFEST).file_size
        check_bytes(sum(m.file_size for m in archive.infolist()) - described, "The unpacked data")
        if described > MOST_MANIFEST_BYTES:
            raise LinregError(f"Its settings are larger than {MOST_MANIFEST_BYTES // 2**20} MB.")
        project = Project.of(parse(read(_MANIFEST)), lambda digest: read(_member(digest)))
    if not project.table and project.settings.get(links.DATASET.name, [""])[-1] not in DATASETS:
        raise LinregError("The project holds no data, and names no example that this linreg has.")
    return project


def read_host_file(path: Path) -> tuple[File | None, Project | None]:
    """The table in a file that may be a project, and that project."""
    if not is_project(path.name, data := read_bytes(path)):
        return File.of(path.name, data), None
    project = unpack(data)
    return project.table, project


def parse(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LinregError(_DAMAGED) from error


def fits_the_limit(project: Project) -> bool:
    return sum(map(len, project.files.values())) <= limits().bytes


def as_it_was_read(project: Project, read: Callable[[dict[str, Any]], Table]) -> Project:
    """The project, with the saved guesses set wherever today's reader would guess otherwise.

    `read` reads its table with given options. A table that cannot be read raises LinregError.
    """
    options, today = _reading(project.settings), {}
    with suppress(LinregError):
        today = asdict(read(options).options)
    moved = {name: v for name, v in project.read_as.items() if v not in (None, today.get(name))}
    if moved or not today:
        read(options | moved)
    return replace(project, settings=project.settings | {n: as_texts(v) for n, v in moved.items()})


def _reading(link: Mapping[str, list[str]]) -> dict[str, Any]:
    given = {name: s.parse(link[name]) for name, s in links.READING.items() if link.get(name)}
    return {name: v for name, v in given.items() if v not in (links.READING[name].default, [])}


def _file(entry: Any, find: Callable[[str], bytes]) -> File:
    with suppress(KeyError):
        if _is_a(entry, dict[str, str]):
            file = File.of(entry["name"], find(entry["sha256"]))
            if file.digest == entry["sha256"]:
                return file
    raise LinregError(_DAMAGED)


def _member(digest: str) -> str:
    return f"files/{digest}"


def _is_a(value: Any, kind: Any) -> bool:
    """Whether a value from JSON is of a type such as dict[str, list[str]]."""
    if kind is Any:
        return True
    if not isinstance(value, get_origin(kind) or kind):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not get_args(kind) or all(_is_a(item, get_args(kind)[-1]) for item in items)
