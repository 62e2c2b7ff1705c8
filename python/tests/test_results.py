import io
import shutil
import subprocess
import sys
import warnings

import numpy as np
import pytest
import xarray as xr
from conftest import CLEAN, LEAKING, ROOT, assert_has_bits, command

import hsbdiag
from hsbdiag._process import follow


def test_a_result_has_real_axes():
    result = hsbdiag.run(LEAKING, layers=[0, 100], region={"south": [-180, 180, -90, 30]})
    assert result["heat_J"].dims == ("time", "region", "layer")
    assert result["time"].dt.calendar == "360_day"
    assert float(result["year"][0]) == 1 + 3 / 360
    assert_has_bits(result, LEAKING, "--layers", "0,100", "--region", "south=-180,180,-90,30")


def test_several_series_have_an_axis():
    result = hsbdiag.run(LEAKING.parent)
    assert sorted(result["series"].values) == ["3d_budget_T", "restart"]
    assert_has_bits(result.sel(series="restart").dropna("time", how="all"), LEAKING.parent, "--from", "restart")


def test_the_northward_transport_is_by_latitude():
    result = hsbdiag.run(LEAKING, latitudes=10)
    rows = command("run", LEAKING, "--latitudes", "10")["northward_transport"]
    assert rows
    for row in rows:
        assert result["northward_heat_W"].sel(latitude=row["latitude"]) == row["heat_W"]


def test_verdicts():
    assert hsbdiag.testing.assert_conserves(CLEAN).verdict == "pass"
    leak = hsbdiag.check(LEAKING.parent)
    assert leak.verdict == "fail" and not leak
    assert list(leak.quantities["verdict"].values) == ["fail", "pass", "pass"]
    assert "<td>heat</td><td>fail</td>" in leak._repr_html_()
    assert hsbdiag.check(LEAKING.parent, heat_tol=1).verdict == "pass"
    with pytest.raises(AssertionError, match="heat is not conserved"):
        hsbdiag.testing.assert_conserves(LEAKING)
    with pytest.raises(AssertionError, match="UNDECIDED"):
        hsbdiag.testing.assert_conserves(xr.open_dataset(CLEAN).drop_vars(["qt", "qns", "qsr"]))


def test_locate_gives_the_columns():
    location = hsbdiag.locate(LEAKING.parent)
    assert location.verdict == "fail" and location.columns.sizes["column"] == 9
    assert "<td>9</td>" in location._repr_html_()


def test_compare_sees_one_cell():
    changed = xr.load_dataset(CLEAN)
    assert hsbdiag.compare(CLEAN, changed).verdict == "pass"
    mask = xr.open_dataset(CLEAN.parent / "mesh_mask.nc")["tmask"].values[0]
    wet = tuple(np.argwhere(mask[:, 3:, 3:])[0] + [0, 3, 3])
    changed["e3t"].values[1][wet] += 1e-6
    assert hsbdiag.compare(CLEAN, changed).verdict == "fail"


def test_users_text_stays_text():
    result = hsbdiag.check(LEAKING.parent, region={"<b>x": [-180, 180, -90, 30]})
    assert "<b>x" in result.text and "<b>x" not in result._repr_html_()


def test_warnings_are_pythons():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        hsbdiag.run(LEAKING.parent, latitudes=10)
    ours = [w for w in caught if w.category is hsbdiag.HsbdiagWarning]
    assert [str(w.message) for w in ours] == command("run", LEAKING.parent, "--latitudes", "10")["warnings"] != []
    assert ours[0].filename == __file__


@pytest.mark.parametrize("source, settings, message", [
    ("no-such-run", {}, "^no-such-run: no such file"),
    (CLEAN, {"heat_toll": 1}, "heat-tol"),
    (xr.Dataset({"a": ("x", [1.0])}), {}, "^dataset.nc: "),
])
def test_bad_input_raises_the_commands_message(source, settings, message):
    with pytest.raises(hsbdiag.HsbdiagError, match=message):
        hsbdiag.check(source, **settings)


def test_a_message_names_keywords_and_not_flags(tmp_path):
    with pytest.raises(hsbdiag.HsbdiagError, match=r"mesh=") as caught:
        hsbdiag.run(shutil.copy(LEAKING, tmp_path))
    assert "--mesh" not in str(caught.value)


def test_progress_is_shown_in_a_notebook_and_kept_out_of_the_messages(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    written = io.BytesIO(b"\rsumming 40%\x1b[Kwarning: odd\n")
    assert follow(written) == "warning: odd\n" and capsys.readouterr().err == "\rsumming 40%"


def test_the_example_draws_its_figure(tmp_path):
    example, figure = ROOT / "examples/python/heat_by_layer.py", tmp_path / "heat.png"
    done = subprocess.run([sys.executable, example, LEAKING, figure], capture_output=True, text=True, check=True)
    assert done.stdout == "fail\n" and figure.read_bytes().startswith(b"\x89PNG")


def test_a_budget_that_lacks_a_term_shows_no_residual():
    residuals = hsbdiag.check(xr.open_dataset(CLEAN).drop_vars(["qt", "qns", "qsr"])).quantities["residual"]
    assert np.isnan(residuals.sel(quantity="heat")) and abs(residuals.sel(quantity="salt")) < 1e-9


def test_compare_warns_of_a_side_that_stops_early():
    short = xr.open_dataset(CLEAN).isel(time_counter=[0])
    with pytest.warns(hsbdiag.HsbdiagWarning, match="on one side only"):
        hsbdiag.compare(CLEAN, short)
    assert hsbdiag.compare(CLEAN, short, complete=True).verdict == "fail"
