import pytest

import explorer


@pytest.mark.parametrize(
    ("name", "text", "piece", "line"),
    [
        ("heading.csv", "CELL,b\ny,q\n", "x", 1),
        ("cell.csv", "a,b\nCELL,p\ny,q\n", "x", 2),
        ("many-lines.csv", 'a,b\ny,q\n"CELL",p\n', "x" * 999 + "\n", 3),
        ("cell.arff", "@relation r\n@attribute a string\n@data\nCELL\n", "x", 4),
    ],
    ids=["heading", "cell", "many lines", "arff"],
)
def test_a_row_just_over_the_limit_is_refused(tmp_path, name, text, piece, line):
    (tmp_path / name).write_text(text.replace("CELL", piece * (33_000_000 // len(piece))))
    with pytest.raises(explorer.DataError, match=f"line {line}: The line is over 32,000,000 bytes"):
        explorer.load(tmp_path / name)
