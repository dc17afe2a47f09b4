import pytest


@pytest.mark.parametrize(("action", "name"), [("Save workspace", "a.fantail"), ("Save data as…", "a.arff")])
def test_a_write_protected_file_is_kept(app, tmp_path, action, name):
    path = tmp_path / name
    path.write_text("kept")
    path.chmod(0o444)
    app.open_sample("weather.nominal")
    app.answer_file_dialog(path)
    app.menu("File", action)
    assert "write-protected" in app.window.banner.message.text()
    assert path.read_text() == "kept"
