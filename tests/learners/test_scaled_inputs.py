import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.learners.functions.scaled_inputs import ScaledInputs


@pytest.mark.parametrize("by_rank", [False, True])
def test_inputs_stay_small_between_the_tiniest_and_the_hugest_numbers(by_rank):
    steps = np.arange(24)
    frame = pd.DataFrame({"huge": (-1.0) ** steps * 1e308, "tiny": steps * 1e-320, "class": [*"abc" * 8]})
    data = explorer.from_pandas(frame)
    inputs = ScaledInputs.of(data.take(slice(0, None, 3)), by_rank, Progress())
    assert 1 <= np.abs(inputs.matrix(data, Progress())).max() <= 5
