"""What a page run without a browser shows in its tables."""

import json

import numpy as np


def table(app, label):
    """The first table with a column of this label, under the labels that the visitor sees."""
    for element in app.dataframe:
        config = json.loads(element.proto.columns or "{}")
        frame = element.value.rename(columns=lambda n, c=config: c.get(n, {}).get("label") or n)
        if label in frame.columns:
            return frame
    raise AssertionError(f"no table has the column {label}")


def numbers(cells):
    def number(text):
        return float(text.replace("−", "-").replace(",", "").replace("–", "") or "nan")

    return np.vectorize(number, otypes=[float])(np.asarray(cells, dtype=str))


def select(app, label):
    return next(box for box in app.selectbox if box.label == label)


def click(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def upload(app, key, data, name="table.csv"):
    return app.file_uploader(key=f"uploader_{key}").set_value((name, data, "text/csv")).run()
