"""What kind of file some bytes are, told from their content."""

import json
import re
from typing import Literal

import chardet

from linreg.errors import LinregError

Kind = Literal[
    "text",
    "workbook",
    "parquet",
    "stata",
    "spss",
    "r",
    "json",
    "arff",
    "zip",
    "gzip",
    "bzip2",
    "xz",
]

_HEAD_BYTES = 2**16
_OLE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"[content_types].xml", "xl/workbook.xml", "meta-inf/manifest.xml"}
_SIGNATURES: dict[Kind, bytes] = {
    "parquet": rb"PAR1[\x15\x00]",  # PAR1 alone could be a column's name
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "spss": rb"\$FL[23]@\(#\)",
    "r": rb"RD[XAB][23]\r?\n[XAB]\r?\n|[XB]\n(\0\0\0[\2\3]|[\2\3]\0\0\0)"
    rb"|A\r?\n[23]\r?\n\d{6}\r?\n(131840|197888)\r?\n",
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
}
_OPENINGS: dict[Kind, str] = {
    "json": r'\s*(\[\s*[{\[]|\{\s*")',
    "arff": r"(?i)(\s*+%.*+)*+\s*@relation\s",
}
# chardet gives the media type of most files. These are patterns for its answers.
_MEDIA_TYPES = {
    "image/": "a picture",
    "audio/": "a sound recording",
    "video/": "a video",
    "font/": "a font",
    "/pdf": "a PDF document",
    "wordprocessingml": "a Word document",
    "opendocument.text": "an OpenDocument text",
    "presentation": "a presentation",
    "opendocument.graphics": "a drawing",
    "epub": "an e-book",
    "sqlite": "an SQLite database",
    "arrow": "an Arrow or Feather file",
    "x-tar": "a tar archive",
    "7z": "a 7-Zip archive",
    r"\.rar": "a RAR archive",
    "zstd": "a Zstandard archive",
    "executable|x-elf|mach-binary|java|android|wasm": "a program",
}
# Markup and the data formats that chardet does not know, by how they begin.
_FOREIGN_OPENINGS = {
    r"(?i)\s*<(!doctype html|html|head>|body|meta |table)": "an HTML page",
    r"(?is)\s*(<[?!].*?)?<svg(\s[^>]*xmlns|[\s>].*</svg>)": "a picture",
    r"(?is)\s*<(\?xml|!doctype|!--.*?-->\s*<|\w[^<>]*>[ \t\r]*\n\s*<\w)": "an XML or HTML document",
    r"\{\\rtf": "a rich-text document",
    r"%!PS": "a PostScript document",
}
_FOREIGN_SIGNATURES = {
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS data set",
    rb".{40}ASCII SPSS PORT FILE": "an SPSS portable file",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"\x89HDF|CDF[\1\2\5]": "an HDF5 or NetCDF file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\2-\5][\x95c}\](]": "a Python pickle",
    rb"\0\x01\0\0Standard (Jet|ACE) DB": "an Access database",
}


def kind_of(data: bytes) -> Kind:
    """The format of a file that may hold a table. Any other is refused by its name."""
    head = data[:_HEAD_BYTES]
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return kind
    if head.startswith(_OLE):
        if _has_stream(data, "WordDocument") and not _has_stream(data, "Workbook"):
            raise _refusal("a Word document")
        return "workbook"
    text = head.decode(json.detect_encoding(head), errors="replace")
    media_type = chardet.detect(head[:4096], include_encodings=["utf-8", "cp1252"])["mime_type"]
    names = [
        *(name for pattern, name in _MEDIA_TYPES.items() if re.search(pattern, media_type or "")),
        *(name for pattern, name in _FOREIGN_OPENINGS.items() if re.match(pattern, text)),
        *(name for pattern, name in _FOREIGN_SIGNATURES.items() if re.match(pattern, head)),
    ]
    if names:
        raise _refusal(names[0])
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    return next((kind for kind, opening in _OPENINGS.items() if re.match(opening, text)), "text")


def zip_kind(names: list[str]) -> Kind:
    """Whether a zip file with these members is a workbook or an archive."""
    parts = {name.lower().replace("\\", "/") for name in names}
    if "word/document.xml" in parts:
        raise _refusal("a Word document")
    if "index/document.iwa" in parts:
        raise _refusal("a Numbers, Pages or Keynote document")
    return "workbook" if parts & _WORKBOOK_PARTS else "zip"


def _has_stream(data: bytes, name: str) -> bool:
    return f"{name}\0".encode("utf-16-le") in data


def _refusal(name: str) -> LinregError:
    return LinregError(
        f"This is {name}, not a table that can be read. Save the data as CSV or .xlsx."
    )
