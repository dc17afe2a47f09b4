"""Reading a lesson from a TOML file. It holds text and option strings, and can name only files beside it."""

import shutil
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, get_args, get_origin

from explorer.core.errors import DataError, UserError
from explorer.core.parameters import Configurable
from explorer.core.registry import Registry
from explorer.core.system.files import resource
from explorer.data.generated import Generated
from explorer.evaluation.costs import Costs
from explorer.evaluation.experiment.analysis import score_named
from explorer.evaluation.experiment.design import DataFile, Design, Method, RepeatedTest, check_design
from explorer.evaluation.protocols import PROTOCOLS, Protocol, SuppliedTest
from explorer.evaluation.scores.scoring import Scoring
from explorer.evaluation.tuning.parameter_axes import sweepable
from explorer.filters.recipe import Recipe
from explorer.filters.registry import recipe
from explorer.learners.registry import FAMILIES, learner
from explorer.workspace.samples import samples

Views = Mapping[str, Collection[str]]
"""The titles of the views of each tab."""

LONGEST_FILE = 200_000
_GENERATORS: Registry[Generated] = Registry("generator", {"Generated": Generated.__module__})
_SETTINGS: dict[str, Any] = {
    "data": str, "generate": str, "recipe": list[str], "learner": str, "test": str, "costs": str,
    "views": list[str], "stage": int, "sweep": str, "node": list[int], "section": str, "row": dict,
    "score": str, "positive": str, "threshold": str, "ignore": list[str],
    "data_sets": list[str], "learners": list[str], "stability": bool,
}  # fmt: skip
_LESSON_KEYS = {"title": str, "topic": str, "text": str, "step": list[dict], **_SETTINGS}
_STEP_KEYS = {"title": str, "notice": str, "try": str, **_SETTINGS}
_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    dict: 'a table, such as { outlook = "sunny" }',
    list[str]: 'a list of texts, such as ["a", "b"]',
    list[int]: "a list of whole numbers, such as [1, 2]",
    list[dict]: "written [[step]], above each step",
}
_VIEW_NEEDED = {"sweep": "Sweep", "node": "Tree", "section": "Working", "row": "Predict"}


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    notice: str
    to_try: str
    data: Path | Generated
    recipe: Recipe
    scheme: Configurable | None
    protocol: Protocol
    costs: Costs
    scoring: Scoring
    ignored: tuple[str, ...]
    """The attributes that a clusterer is not shown."""
    tab: str
    views: tuple[str, ...]
    stage: int | None
    sweep: tuple[str, ...] | None
    """The path of field names to the parameter to sweep."""
    node: tuple[int, ...] | None
    """The branches that lead from the root to the node to select."""
    section: str
    """The title of the part of the working to scroll to."""
    row: Mapping[str, str]
    """What to type in the form of Predict, by attribute."""
    experiment: Design | None
    shows_stability: bool


class Lesson(NamedTuple):
    path: Path
    title: str
    topic: str = ""
    text: str = ""
    steps: tuple[Step, ...] = ()


def built_in_folder() -> Path:
    return resource("lessons")


def lessons_in(folder: Path) -> list[Lesson]:
    """The lessons by file name, without steps. A broken one is listed, so that opening it says why."""
    return [_listed(path) for path in sorted(folder.glob("[!.]*.toml")) if path.is_file()]


def copy_lessons(parent: Path) -> Path:
    """Copy the built-in lessons into a new folder, as files that can be edited."""
    folder = parent / "Fantail lessons"
    try:
        folder.mkdir()
        for path in built_in_folder().iterdir():
            shutil.copyfile(path, folder / path.name)
    except OSError as error:
        raise UserError(f"Cannot make {folder}: {error.strerror}") from error
    return folder


def read_lesson(path: Path, views: Views) -> Lesson:
    """Raises DataError, naming the file and the step."""
    place = ""
    try:
        table = _checked(_table(path), _LESSON_KEYS)
        if not table.get("step"):
            raise UserError("a lesson needs at least one [[step]]")
        shared = {key: value for key, value in table.items() if key in _SETTINGS}
        steps = []
        for number, own in enumerate(table["step"], 1):
            place = f"step {number}: "
            steps.append(_step(_merged(shared, _checked(own, _STEP_KEYS)), path.parent, views))
    except UserError as error:
        raise DataError(f"{place}{error}", path=path) from error
    return Lesson(path, table["title"], table.get("topic", ""), table.get("text", ""), tuple(steps))


def _listed(path: Path) -> Lesson:
    try:
        table = _checked(_table(path), _LESSON_KEYS)
    except UserError:
        return Lesson(path, path.name)
    return Lesson(path, table["title"], table.get("topic", ""))


def _table(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LONGEST_FILE:
            raise UserError(f"a lesson may have at most {LONGEST_FILE:,} bytes")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UserError(f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UserError("save the lesson as UTF-8 text") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"this is not TOML: {error}") from error


def _checked(table: dict[str, Any], kinds: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in table.items():
        if key not in kinds:
            raise UserError(f"there is no key {key!r} here. Choose from {', '.join(kinds)}")
        kind, item_kinds = get_origin(kinds[key]) or kinds[key], get_args(kinds[key])
        if type(value) is not kind or (item_kinds and any(type(item) not in item_kinds for item in value)):
            raise UserError(f"{key} must be {_KINDS[kinds[key]]}")
    if not table.get("title"):
        raise UserError("the title is missing")
    return table


def _merged(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A step's own data, of either kind, replaces the lesson's."""
    replaced = {"data", "generate"} if own.keys() & {"data", "generate"} else set()
    return {key: value for key, value in shared.items() if key not in replaced} | own


def _step(table: dict[str, Any], folder: Path, views: Views) -> Step:
    scheme = learner(table["learner"]) if table.get("learner") else None
    protocol = _protocol(table.get("test", "CrossValidation"), folder)
    experiment = None if scheme else _experiment(table, protocol, folder)
    tab = "Experiment" if experiment else _tab_title(scheme)
    if min([table.get("stage", 1), *table.get("node", [])]) < 1:
        raise UserError("stages and branches count from 1")
    return Step(
        title=table["title"],
        notice=table.get("notice", ""),
        to_try=table.get("try", ""),
        data=_data(table, folder),
        recipe=recipe(*table.get("recipe", [])),
        scheme=scheme,
        protocol=protocol,
        costs=Costs(table.get("costs", "")),
        scoring=Scoring(table.get("score", ""), table.get("positive", ""), table.get("threshold", "")),
        ignored=tuple(table.get("ignore", [])),
        tab=tab,
        views=_views(table, tab, views[tab]),
        stage=table["stage"] - 1 if "stage" in table else None,
        sweep=_swept(scheme, table["sweep"]) if scheme and "sweep" in table else None,
        node=tuple(branch - 1 for branch in table["node"]) if "node" in table else None,
        section=table.get("section", ""),
        row={name: str(value) for name, value in table.get("row", {}).items()},
        experiment=experiment,
        shows_stability=table.get("stability", False),
    )


def _experiment(table: dict[str, Any], test: Protocol, folder: Path) -> Design | None:
    if not table.keys() & {"data_sets", "learners"}:
        return None
    if not isinstance(test, RepeatedTest):
        raise UserError("an experiment's test is a cross-validation or a RepeatedSplit")
    data = tuple(DataFile.at(_file(name, folder)) for name in table.get("data_sets", []))
    methods = tuple(map(Method.parse, table.get("learners", [])))
    check_design(data, methods, test)
    score_named(table.get("score", ""))
    return Design(data, methods, test)


def _tab_title(scheme: Configurable | None) -> str:
    tasks = (family.task for family in FAMILIES if scheme and scheme.scheme_name() in family.modules)
    return next(tasks, "preprocess").capitalize()


def _data(table: dict[str, Any], folder: Path) -> Path | Generated:
    if ("data" in table) == ("generate" in table):
        raise UserError("give either data or generate")
    if "data" in table:
        return _file(table["data"], folder)
    return _GENERATORS.parse(f"Generated {table['generate']}")


def _file(name: str, folder: Path) -> Path:
    """Accept only a file name, because a path could lead to a network share or a private file."""
    if PureWindowsPath(name).name != name:
        raise UserError(f"{name!r} is a path: put the file beside the lesson, and give only its name")
    found = {sample.name: sample.path for sample in samples()} | {p.name: p for p in folder.iterdir()}
    if name not in found or not found[name].is_file():
        raise UserError(f"{name!r} is neither a sample nor a file beside the lesson")
    return found[name].absolute()


def _protocol(spec: str, folder: Path) -> Protocol:
    protocol = PROTOCOLS.parse(spec)
    if isinstance(protocol, SuppliedTest):
        return protocol.replace(file=str(_file(protocol.file, folder)))
    return protocol


def _views(table: dict[str, Any], tab: str, available: Collection[str]) -> tuple[str, ...]:
    titles, most = tuple(dict.fromkeys(table.get("views", []))), 2 if table.get("learner") else 1
    if len(titles) > most or not set(titles) <= set(available):
        raise UserError(f"views may name at most {most} of the {tab} tab's: {', '.join(available)}")
    for key, view in _VIEW_NEEDED.items():
        if key in table and (view not in titles or tab != "Classify"):
            raise UserError(f"{key} needs a classifier, and {view} among the views")
    return titles


def _swept(scheme: Configurable, name: str) -> tuple[str, ...]:
    paths = {axis.parameter.name: axis.path for axis in reversed(sweepable(scheme))} | {"data": ()}
    if name not in paths:
        raise UserError(f"sweep must be one of {', '.join(sorted(paths))}")
    return paths[name]
