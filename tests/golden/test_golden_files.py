"""What an earlier release saved must still open, and say the same. See docs/saved-files.md if this fails."""

import dataclasses
import functools
import json

import numpy as np
import pytest

import explorer
from explorer.filters.registry import FILTERS
from explorer.learners.registry import LEARNERS
from explorer.persistence.decoding import stored_class
from explorer.persistence.endings import MODEL_SUFFIX
from explorer.persistence.migrations import current_version
from tests.golden.make import (
    EVERY_FILTER,
    EVERY_FILTER_FILE,
    GOLDEN,
    files_in,
    predictions,
    stored_field_names,
    stored_fields,
    text,
)

FOLDERS = [GOLDEN / f"v{version + 1}" for version in range(current_version())]
FILES = [path for folder in FOLDERS for path in files_in(folder)]


@functools.cache
def recorded(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_golden_file_says_what_it_said(path):
    found, expected = text(path), recorded(path.parent, "texts")[path.name]
    if path.suffix != MODEL_SUFFIX:  # the window may have tabs that are newer than the file
        found = {name: found[name] for name in expected}
    assert found == expected
    if path.suffix == MODEL_SUFFIX:
        expected = recorded(path.parent, "predictions")[path.name]
        np.testing.assert_allclose(predictions(path), expected, rtol=1e-7, atol=1e-12)


def test_stored_classes_keep_their_fields_and_new_fields_have_defaults():
    now = stored_fields()
    for name, fields in recorded(FOLDERS[-1], "classes").items():
        assert set(fields) <= set(now[name]), name
        added = [f for f, stored in stored_field_names(stored_class(name)).items() if stored not in fields]
        assert [f.name for f in added if f.default is dataclasses.MISSING] == []


def test_the_files_cover_every_learner_and_filter():
    lacking = {*LEARNERS.modules, EVERY_FILTER_FILE, "workspace"} - {p.stem for p in files_in(FOLDERS[-1])}
    assert not lacking, "run: python -m tests.golden.make"
    assert {step.scheme_name() for step in explorer.recipe(*EVERY_FILTER).steps} == set(FILTERS.modules)
