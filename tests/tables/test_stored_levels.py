"""A stored category keeps the order of its levels, and so its reference level."""

import io

import pandas as pd
import pytest

from linreg import prepare, read_table
from tests.tables.files import dta, rds, sav

LEVELS = ["placebo", "low", "high"]
DOSES = ["high", "low", "placebo"] * 4
FRAME = pd.DataFrame(
    {"dose": pd.Categorical(DOSES, [*LEVELS, "unused"]), "y": map(float, range(12))}
)
CODES = FRAME.assign(dose=FRAME["dose"].cat.codes + 1.0)
LABELS = dict(enumerate(LEVELS, 1))


def parquet():
    FRAME.to_parquet(file := io.BytesIO(), row_group_size=2)
    return file.getvalue()


def arff():
    head = "@relation r\n@attribute dose {placebo, 'low',high}\n@attribute y real\n@data\n"
    return (head + FRAME.to_csv(index=False, header=False)).encode()


WRITERS = {
    "R": lambda: rds(FRAME),
    "Stata": lambda: dta(FRAME),
    "SPSS": lambda: sav(CODES, variable_value_labels={"dose": LABELS}),
    "Parquet": parquet,
    "ARFF": arff,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_the_first_stored_level_is_the_reference(kind):
    frame = read_table(WRITERS[kind]()).frame
    assert list(frame["dose"]) == DOSES
    assert list(frame["dose"].cat.categories) == LEVELS
    assert not any("placebo" in name for name in prepare(frame, "y", ["dose"]).X_train)


def test_a_survey_with_only_labelled_columns_offers_their_codes():
    answers = pd.DataFrame({"q1": [3.0, 1, 2], "q2": [1.0, 1, 3]})
    data = sav(answers, variable_value_labels={"q1": LABELS, "q2": LABELS})
    [question] = read_table(data).questions
    labels, codes = (read_table(data, **answer.options) for answer in question.answers)
    assert list(labels.frame["q1"]) == ["high", "placebo", "low"]
    pd.testing.assert_frame_equal(codes.frame, answers, check_column_type=False)
    assert not labels.questions + codes.questions
