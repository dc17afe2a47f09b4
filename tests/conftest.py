import os
import uuid

import pytest
from hypothesis import HealthCheck, settings

# Tests never need a screen, nor take over the one that there is.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Many tests start Python again. Without stored bytecode, each start would take a second longer.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
if os.name == "nt":  # there, Qt finds no fonts without a screen
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def journals_of_this_test(monkeypatch, tmp_path_factory):
    """Experiments keep their journals away from the user's own folder."""
    folder = tmp_path_factory.getbasetemp() / "journals" / uuid.uuid4().hex
    monkeypatch.setattr("explorer.evaluation.experiment.journal.private_folder", lambda: folder)
