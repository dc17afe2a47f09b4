"""A tree as a Graphviz drawing, and as a list of rules."""

from collections.abc import Iterator

from explorer.core.progress import Progress
from explorer.learners.trees.structure.model import TreeModel

_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "", "&": "&amp;"})


def dot_lines(model: TreeModel, progress: Progress) -> Iterator[str]:
    tree = model.tree
    yield "digraph Tree {"
    yield '  node [shape=box, style=rounded, fontname="sans-serif"];'
    yield '  edge [fontname="sans-serif"];'
    for node, parent in enumerate(tree.parent.tolist()):
        progress.report(node / len(tree))
        if tree.branch_count[node]:
            yield f"  n{node} [label={_quoted(model.test_text(node))}];"
        else:
            outcome = _quoted(f"{model.outcome_text(node)} {model.count_text(node)}")
            yield f'  n{node} [label={outcome}, style="rounded,filled"];'
        if node:
            yield f"  n{parent} -> n{node} [label={_quoted(model.branch_text(node))}];"
    yield "}"


def rule_lines(model: TreeModel, progress: Progress) -> Iterator[str]:
    """A rule for each leaf, from left to right."""
    tree, stack, visited = model.tree, [0], 0
    while stack:
        node, visited = stack.pop(), visited + 1
        progress.report(visited / len(tree))
        stack += reversed(tree.children(node))
        if not tree.branch_count[node]:
            yield " ".join(f"{model.rule(node)} {model.count_text(node)}".splitlines())


def _quoted(text: str) -> str:
    return f'"{text.translate(_DOT_ESCAPES)}"'
