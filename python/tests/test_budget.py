import math

import numpy as np
import pytest
from conftest import small_ocean

import hsbdiag


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_content_is_the_sum_of_the_wet_cells(dtype):
    area, mask, temperature, salinity, thickness = small_ocean(dtype)
    budget = hsbdiag.Budget(area, mask, rho0=1000, cp=4000)
    budget.start(temperature, salinity, thickness)
    assert budget["heat_J"] == pytest.approx(4e6 * math.fsum((area * temperature * thickness)[mask]), rel=1e-15)


@pytest.mark.parametrize("leak", [0, 0.25])
def test_the_residual_is_the_leak(leak):
    area, mask, temperature, salinity, thickness = small_ocean()
    budget = hsbdiag.Budget(area, mask, rho0=1000, cp=4000)
    budget.start(temperature, salinity, thickness)
    for _ in range(5):
        temperature[0] += (100 + leak) * 3600 / 4e7
        budget.step(3600, temperature, salinity, thickness, heat_flux=100)
    assert budget["heat_residual_W_m2"] == pytest.approx(leak, abs=1e-9)


def test_bad_arrays_are_refused():
    area, mask, temperature, salinity, thickness = small_ocean()
    budget = hsbdiag.Budget(area, mask)
    cases = [(temperature.T, "temperature"), (temperature[None], "one time"), (temperature * np.nan, "NaN")]
    for bad, message in cases:
        with pytest.raises(hsbdiag.HsbdiagError, match=message):
            budget.start(bad, salinity, thickness)


def test_a_step_that_fails_can_be_taken_again():
    area, mask, *state = small_ocean()
    budget = hsbdiag.Budget(area, mask)
    with pytest.raises(hsbdiag.HsbdiagError, match="hsb_start"):
        budget.step(60, *state)
    budget.start(*state)
    with pytest.raises(hsbdiag.HsbdiagError, match='did you mean "heat_flux"'):
        budget.step(60, *state, heat_flax=1)
    budget.step(60, *state, heat_flux=3)
    assert budget["heat_residual_W_m2"] == pytest.approx(-3) and budget["elapsed_s"] == 60


def test_masked_arrays_and_durations_mean_what_they_say():
    area, mask, temperature, salinity, thickness = small_ocean()
    budget = hsbdiag.Budget(area, np.ma.array(np.ones(mask.shape), mask=~mask))
    budget.start(np.ma.masked_invalid(temperature), salinity, thickness)
    assert budget["volume_m3"] == pytest.approx((area * thickness)[mask].sum(), rel=1e-14)
    with pytest.raises(hsbdiag.HsbdiagError, match="NaN"):
        budget.step(60, temperature, np.ma.array(salinity, mask=mask), thickness)
    with pytest.raises(hsbdiag.HsbdiagError, match="tmask is no flux"):
        budget.step(60, temperature, salinity, thickness, tmask=mask)
    budget.step(np.timedelta64(3600 * 10**9, "ns"), temperature, salinity, thickness)
    assert budget["elapsed_s"] == 3600
