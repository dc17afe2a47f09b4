"""Telling the user of the command how to pair up a new file's labels with those of the training data."""

from collections.abc import Sequence

from explorer.evaluation.new_data.label_matching import UnseenLabel
from explorer.formats.relabel import pair_text


def pairing_advice(unseen: Sequence[UnseenLabel]) -> str:
    example = pair_text(unseen[0].column, unseen[0].label, "LABEL")
    return f'To pair a new label with a training label, add --relabel "{example}"'
