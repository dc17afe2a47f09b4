"""A clustering as text, laid out as the Weka Explorer lays it out."""

from explorer.core.text.number_format import full, short
from explorer.evaluation.clustering.run import Agreement, ClusterRun
from explorer.presentation.reports.text import fields_text, opening_fields, section


def cluster_report(run: ClusterRun) -> str:
    sections = [
        section("Run information", _information(run)),
        section("Clustering model (full training set)", str(run.model)),
        f"\nTime taken to build model (full training data) : {short(run.seconds, 2)} seconds\n",
        section("Model and evaluation on training set", _evaluation(run)),
    ]
    if notes := run.notes:
        sections.append(section("Notes", "\n".join(notes)))
    return "\n".join(sections)


def _information(run: ClusterRun) -> str:
    compared = "Classes to clusters evaluation" if run.agreement else "evaluate"
    return fields_text(
        {
            **opening_fields(run.clusterer, run.recipe, run.data, run.model.schema.attributes),
            "Ignored:": run.ignored_names,
            "Test mode:": [f"{compared} on training data"],
        }
    )


def _evaluation(run: ClusterRun) -> str:
    sizes, total = [short(size, 2) for size in run.sizes], run.sizes.sum() + run.noise
    width, digits = max(map(len, sizes), default=0), len(str(run.cluster_count - 1))
    lines = (
        f"{number:>{digits}}      {sizes[number]:>{width}} ({short(100 * size / total, 0):>3}%)"
        for number, size in enumerate(run.sizes)
    )
    parts = ["Clustered Instances", "\n".join(lines) or "None"]
    if run.noise:
        parts.append(
            f"Unclustered instances : {short(run.noise, 2)} ({short(100 * run.noise / total, 0)}%, noise)"
        )
    if run.log_likelihood is not None:
        parts.append(f"Log likelihood: {short(run.log_likelihood, 5)}")
    if len((silhouettes := run.silhouettes()).values):
        scope = silhouettes.scope and f" ({silhouettes.scope})"
        parts.append(f"Mean silhouette: {short(silhouettes.mean)}{scope}")
    if run.agreement:
        parts += [f"Class attribute: {run.data.schema.class_attribute.name}\nClasses to Clusters:"]
        parts += _agreement(run.agreement)
    return "\n\n".join(parts)


def _agreement(agreement: Agreement) -> list[str]:
    rows = [
        list(map(str, range(len(agreement.classes)))),
        *([short(n, 2) for n in row] for row in agreement.counts),
    ]
    if agreement.noise.any():
        noise = ["noise", *(short(n, 2) for n in agreement.noise)]
        rows = [[*row, cell] for row, cell in zip(rows, noise, strict=True)]
    width = 1 + max((len(cell) for row in rows for cell in row), default=0)
    tails = ["  <-- assigned to cluster", *(f" | {label}" for label in agreement.labels)]
    matrix = (
        "".join(cell.rjust(width) for cell in row) + tail for row, tail in zip(rows, tails, strict=True)
    )
    pairs = (
        f"Cluster {n} <-- {'No class' if label is None else label}"
        for n, label in enumerate(agreement.classes)
    )
    wrong = f"{full(round(agreement.incorrect, 4))}    {short(100 * agreement.error_rate)} %"
    wrong += " (noise included)" * bool(agreement.noise.any())
    return ["\n".join(matrix), "\n".join(pairs), f"Incorrectly clustered instances : {wrong}"]
