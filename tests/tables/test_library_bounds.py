"""Faults of older libraries, which the lower bounds in requirements.txt keep out."""

from linreg import read_table


def test_the_last_cell_of_a_column_with_a_gap_is_whole():
    # pyarrow 21 to 23 turn 456 into "45\x00".
    table = read_table(b"x,y\n1,NA\n2,10\n3,20\n4,30\n5,456\n")
    assert list(table.frame["y"][1:]) == [10, 20, 30, 456]
