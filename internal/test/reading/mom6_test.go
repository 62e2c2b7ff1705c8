package reading_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const neutralRun, massRun = "mom6/zstar_neutral", "mom6/nonbous"

func TestMOM6GivesItsContentsAndPasses(t *testing.T) {
	for _, run := range []string{neutralRun, massRun} {
		dir := testfiles.Path(run)
		expectContents(t, dir, 7)
		c := checkOf(t, "", dir)
		expectVerdict(t, c, "pass pass pass")
		audittest.Warned(t, c.Warnings)
	}
	if l := locationOf(t, testfiles.Path(neutralRun)); l.Verdict != hsb.Pass || len(l.Quantities) != 3 {
		t.Errorf("locate gives %s for %v", l.Verdict, l.Quantities)
	}
}

func TestMOM6GivesItsTrueVolumeOnlyWhereItHasThat(t *testing.T) {
	for _, r := range audittest.Run(t, "", testfiles.Path(massRun)).Records {
		_, hasVolume := r.Values[audit.KeyVolume]
		if r.Values["mass_kg"] == 0 || hasVolume != (r.Source == "ocean_snap") {
			t.Errorf("%s has %v", r.Source, r.Values)
		}
	}
}

func TestALeakInMOM6IsPlaced(t *testing.T) {
	dir := testfiles.CopyRun(t, neutralRun)
	testfiles.Edit(t, dir, "ocean_snap.nc", func(f *testfiles.File) {
		for record := range 3 {
			*f.Var("thetao").At(record, 1, 5, 0) += float64(record) * 1e-6
			*f.Var("so").At(record, 0, 6, 23) += float64(record) * 1e-4
		}
	})
	expectVerdict(t, checkOf(t, "", dir), "fail fail pass")
	expectLeaks(t, locationOf(t, dir), "heat 1,6; salt 24,7")
}

func TestALeakOnTheFirstDayOfMOM6IsFound(t *testing.T) {
	dir := testfiles.CopyRun(t, neutralRun)
	testfiles.Edit(t, dir, "ocean_snap.nc", func(f *testfiles.File) {
		for record := range 3 {
			*f.Var("thetao").At(record, 1, 5, 5) += 1e-3
		}
	})
	expectVerdict(t, checkOf(t, "", dir), "fail pass pass")
	expectVerdict(t, checkOf(t, "from: ocean_snap", dir), "fail pass pass")
	expectLeaks(t, locationOf(t, dir), "heat 6,6")
}

func TestMOM6IsSummedByMassWithNoParameters(t *testing.T) {
	dir := testfiles.CopyRun(t, massRun, "ocean_snap.nc", "ocean_flux.nc", "ocean_geometry.nc")
	audittest.Same(t, recordsOf(t, "ocean_snap", "processes: {geothermal: true}\ncp: 3925", dir),
		recordsOf(t, "ocean_snap", "", testfiles.Path(massRun)))
}

func TestMOM6IsNotBlamedForWhatItsFilesLack(t *testing.T) {
	const heatOpen, allOpen = "undecided pass pass", "undecided undecided undecided"
	drop := func(file string, names ...string) func(dir string) {
		return func(dir string) { testfiles.Edit(t, dir, file, func(f *testfiles.File) { f.Drop(names...) }) }
	}
	set := func(line string) func(dir string) {
		return func(dir string) { testfiles.Write(t, filepath.Join(dir, "MOM_override"), "#override "+line) }
	}
	cut := func(end int, axes ...string) func(dir string) {
		return func(dir string) {
			for _, path := range testfiles.Glob(t, dir, "ocean_*.nc") {
				f := testfiles.Load(t, path)
				for _, axis := range axes {
					f = f.Slice(axis, 0, end)
				}
				f.Save(t, path)
			}
		}
	}
	averageFluxes := func(dir string) {
		path := filepath.Join(dir, "ocean_flux.nc")
		f := testfiles.Load(t, path).Slice("time", 1, 2).Set("history", "Mon: ncra -O in.nc ocean_flux.nc")
		f.Var("hfds").Map(func(x float64) float64 { return x + 1 })
		f.Save(t, path)
	}
	for _, c := range []struct {
		run       string
		edit      func(dir string)
		want, gap string
	}{
		{neutralRun, drop("ocean_flux.nc", "internal_heat"), heatOpen, "hfgeou is missing"},
		{neutralRun, set("DT_FORCING = 7200"), heatOpen, "Heat_PmE"},
		{neutralRun, cut(4, "zl"), allOpen, "only a part of the run's 24x16x8"},
		{neutralRun, cut(9, "yh", "yq", "lath"), allOpen, "only a part of the run's 24x16x8"},
		{neutralRun, averageFluxes, allOpen, "ncra has averaged"},
		{neutralRun, set("SPONGE = True"), allOpen, "damping"},
		{neutralRun, func(dir string) { testfiles.Remove(t, dir, "MOM_input") }, allOpen, "MOM_parameter_doc.all"},
		{neutralRun, func(dir string) { testfiles.Remove(t, dir, "ocean_flux.nc") }, allOpen, "--from ocean.stats"},
		{massRun, drop("ocean_flux.nc", "Heat_PmE"), heatOpen, "heat of the salt"},
		{massRun, func(dir string) {
			drop("ocean_snap.nc", "masscello")(dir)
			must(t, os.RemoveAll(filepath.Join(dir, "RESTART")))
		}, allOpen, "add masscello"},
	} {
		dir := testfiles.CopyRun(t, c.run)
		c.edit(dir)
		expectVerdict(t, checkOf(t, "", dir), c.want, c.gap)
	}
}

func TestTheTotalsOfMOM6AreASeriesAndACrossCheck(t *testing.T) {
	expectVerdict(t, checkOf(t, "from: ocean.stats", testfiles.Path(massRun)), "pass pass pass")

	leaking := testfiles.CopyRun(t, neutralRun, "ocean.stats.nc", "ocean_geometry.nc", "MOM_input")
	testfiles.Edit(t, leaking, "ocean.stats.nc", func(f *testfiles.File) { f.Var("Heat_anom").Values[2] = 1e15 })
	expectVerdict(t, checkOf(t, "", leaking), "fail pass pass")

	another := testfiles.CopyRun(t, neutralRun)
	testfiles.Edit(t, another, "ocean.stats.nc", func(f *testfiles.File) {
		f.Var("Heat").Map(func(x float64) float64 { return x + 1e18 })
	})
	expectVerdict(t, checkOf(t, "", another), "undecided pass pass", "their heat differs by -?1e\\+18 J")
}

func TestTheTendenciesOfMOM6AddUpToItsChange(t *testing.T) {
	dir := testfiles.Path(neutralRun)
	got, rows := recordsOf(t, "ocean_tend", "trends: true", dir)[0].Values, expectedByTime(t, dir)
	first, last := rows["01T00:00:00"], rows["04T00:00:00"]
	rate := func(key string) float64 { return (last[key] - first[key]) / first["area_m2"] / (3 * 86400) }
	for key, want := range map[string]float64{
		"heat_by_total_W_m2": rate("heat_J"), "salt_by_total_g_m2_s": 1000 * rate("salt_kg"),
		"volume_by_total_mm_yr": 1000 * hsb.Year * rate("volume_m3"),
	} {
		if !testfiles.Near(got[key], want, 1e-9) {
			t.Errorf("%s is %v, want %v", key, got[key], want)
		}
	}
}

// cutIntoPieces replaces a file with the four pieces that FMS would have written.
func cutIntoPieces(t *testing.T, path string) {
	whole := testfiles.Load(t, path)
	for rank := range 4 {
		piece := whole.Copy().Set("NumFilesInSet", 4)
		for axis, half := range map[string]int{"xh": 12, "xq": 12, "lonh": 12, "yh": 8, "yq": 8, "lath": 8} {
			if !whole.Has(axis) {
				continue
			}
			length, first := len(whole.Var(axis).Values), rank%2*half
			if half == 8 {
				first = rank / 2 * half
			}
			piece = piece.Slice(axis, first, first+length-half)
			piece.Var(axis).Set("domain_decomposition", 1, length, first+1, first+length-half)
		}
		piece.Save(t, fmt.Sprintf("%s.%04d", path, rank))
	}
	must(t, os.Remove(path))
}

func TestPiecesOfMOM6HaveTheBitsOfTheWhole(t *testing.T) {
	whole, dir := testfiles.Path(neutralRun), testfiles.CopyRun(t, neutralRun)
	for _, path := range append(testfiles.Glob(t, dir, "ocean_*.nc"), filepath.Join(dir, "MOM_IC.nc")) {
		cutIntoPieces(t, path)
	}
	audittest.Same(t, audittest.Run(t, "", dir).Records, audittest.Run(t, "", whole).Records)
	if got, want := locationOf(t, dir).Quantities, locationOf(t, whole).Quantities; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	testfiles.Remove(t, dir, "ocean_flux.nc.0002")
	audittest.Refused(t, `ocean_flux.nc.0002\) is missing`, "", dir)
}

func TestSettingsForAnotherModelDoNoHarm(t *testing.T) {
	const settings = "processes: {runoff: false}\nvariables: {runoff-heat: hfrunoffds}"
	c := checkOf(t, settings, testfiles.Path(neutralRun))
	expectVerdict(t, c, "pass pass pass")
	audittest.Warned(t, c.Warnings, "runoff-heat, which is not used")
}
