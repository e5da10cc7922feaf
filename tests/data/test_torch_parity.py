import json

import numpy as np
import pytest

import descentlab as dl
from torch_losses import BATCH_SIZE, CASES, EPOCHS, NETWORK, OUTPUT, digits


@pytest.mark.parametrize("name", CASES)
def test_fifty_steps_give_pytorchs_losses(name):
    expected = json.loads(OUTPUT.read_text())["losses"][name]
    history = dl.train(NETWORK, getattr(dl, name)(**CASES[name][0]), digits(), EPOCHS, BATCH_SIZE)
    assert len(expected) == 50
    np.testing.assert_allclose(history.batch_loss, expected, rtol=0, atol=1e-9)
