import pytest

import mmm
from tests.consensus.shop import fit, shop


@pytest.mark.parametrize("lowest", [0, -50_000])
def test_an_interval_goes_below_zero_only_if_the_target_did(lowest):
    table = shop(noise=150_000)[0]
    table["revenue"] = (table["revenue"] - 750_000).clip(lower=lowest)
    forecast = mmm.forecast(fit(table, consensus={"chains": 2, "sweeps": 300, "draws": 100}))
    least = forecast.periods["predicted_low"].min()
    assert least < 0 if lowest else least == 0
