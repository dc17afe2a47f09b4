import pytest

import explorer


def labels_read(tmp_path, labels, encoding):
    path = tmp_path / "table.csv"
    path.write_text("item,class\n" + "".join(f"s{n},{label}\n" for n, label in enumerate(labels)), encoding)
    return set(explorer.load(path).attributes[1].labels)


@pytest.mark.parametrize("pattern", ["from £{}", "{} € each", "{}°C dry", "{} °F dry", "{} µg/m²", "¥{} net"])
def test_western_signs_are_not_taken_for_letters_of_another_script(tmp_path, pattern):
    labels = [pattern.format(n % 3) for n in range(60)]
    assert labels_read(tmp_path, labels, "cp1252") == set(labels)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp874", "กรุงเทพ ราคา เมือง"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1251", "Москва город цена"),
        ("cp932", "東京 りんご 価格"),
    ],
)
def test_other_scripts_are_still_recognised(tmp_path, encoding, words):
    assert labels_read(tmp_path, words.split() * 20, encoding) == set(words.split())
