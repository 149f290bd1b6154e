"""docs/model-building.md: its links open, its buttons lead on, and its figures are on screen."""

import re
from urllib.parse import parse_qsl, urlsplit

from tests.analysis.test_check_pages import findings, press
from tests.app.driver import ROOT, readout, run, table_with

STEPS = (ROOT / "docs" / "model-building.md").read_text(encoding="utf-8").split("\n## ")[1:]
LINK = r"\]\((http://localhost:8501/[^)]*)\)"


def follow(link):
    address = urlsplit(link)
    return run(address.path[1:], **dict(parse_qsl(address.query)))


def shown(app):
    return f"{findings(app)} {readout(app, 'Cross-validated RMSE')}"


def captions(app):
    texts = [text.value.replace("\\", "") for text in (*app.caption, *app.markdown)]
    return " ".join([*texts, *(table.value.to_string() for table in app.dataframe)])


def test_the_buttons_reach_each_link_and_show_the_figures_quoted():
    app = follow(re.search(LINK, STEPS[0])[1])
    for step in STEPS:
        seen = shown(app) + captions(app)
        for label in re.findall(r"\*\*(.+?)\*\*", step):
            seen += shown(press(app, label)) + captions(app)
        for link in re.findall(LINK, step):
            seen_there = shown(linked := follow(link))
            if "pinned=" in link:
                assert table_with(linked, "Pinned A").equals(table_with(app, "Pinned A"))
        assert seen_there == shown(app)
        quoted = set(re.findall(r"\d+\.\d+", step)) - {"1.13", "0.515"}  # heights in the table
        assert [n for n in quoted if n not in seen] == []
