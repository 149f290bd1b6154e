"""docs/api.md stays true: its examples run, and it covers the public names."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import linreg
import linreg.sklearn

PAGE = Path(__file__).parents[1] / "docs/api.md"
TEXT = PAGE.read_text(encoding="utf-8")
FUNCTIONS = [name for name in linreg.__all__ if inspect.isfunction(getattr(linreg, name))]


def test_examples_print_what_the_page_shows():
    unfenced = re.sub(r"^```.*", "", TEXT, flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(unfenced, {}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
        examples
    )
    assert (failed, attempted) == (0, TEXT.count(">>> "))


def test_every_public_name_is_on_the_page():
    names = [*linreg.__all__, *linreg.sklearn.__all__]
    assert [name for name in names if not re.search(rf"`{name}[`(]", TEXT)] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_shown_with_its_own_parameters(name):
    shown = re.search(rf"^\| `{name}\((.*?)\)` \|", TEXT, re.MULTILINE)[1]
    actual = inspect.signature(getattr(linreg, name)).parameters
    parts = [part.lstrip("*").partition("=") for part in shown.split(", ") if part != "*"]
    assert [parameter for parameter, _, _ in parts] == list(actual)
    for parameter, _, default in parts:
        if default:
            assert default.replace('"', "'") == repr(actual[parameter].default)


def test_listed_members_exist():
    rows = re.findall(r"^\| `([A-Z]\w+)`[^|]*\|(.*)", TEXT, re.MULTILINE)
    assert rows
    for name, cell in rows:
        kind = getattr(linreg, name)
        members = {*dir(kind), *kind.__dataclass_fields__}
        assert set(re.findall(r"`\.(\w+)", cell)) <= members, name
