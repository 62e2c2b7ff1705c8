package audit_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const twoDyes = "conserved: PATCH,UNIF\n"

func TestTracersHaveTheInventoriesOfNumPy(t *testing.T) {
	for run, rows := range map[string]int{"top_dye_norad": 2, "top_dye": 4} {
		dir := copyFurther(t, run)
		text, err := os.ReadFile(filepath.Join(dir, "expected.csv"))
		must(t, err)
		// The run's ocean has no fluxes here.
		onlyDyes := regexp.MustCompile(`(?m)^\w+,ocean,.*\n`).ReplaceAllString(string(text), "")
		testfiles.Write(t, filepath.Join(dir, "expected.csv"), onlyDyes)
		if compared := expectBudgets(t, twoDyes, dir, "restarts", "snapshots"); compared != rows {
			t.Errorf("%s: %d budgets were compared, want %d", run, compared, rows)
		}
	}
	expectVerdicts(t, checkWith(t, twoDyes, further("top_dye_norad")), "uuupp", "frc_v")
}

func TestClippingIsNamedOnlyWhereItFits(t *testing.T) {
	dir := copyFurther(t, "top_dye")
	testfiles.Write(t, filepath.Join(dir, "ocean.output"),
		"tracer nb :  1  name :  PATCH  initial content :  0.1230354307E+14")
	check := checkWith(t, twoDyes, dir)
	expectVerdicts(t, check, "uuufp", "ln_trcrad")
	expectText(t, explanations(check), "gained 2.2e-05 of itself")

	for _, c := range []struct {
		run, tracer, want string
		factor            float64
	}{
		{"top_dye_norad", "TRBPATCH", "uuufp", 1 + 1e-9}, // It is off.
		{"top_dye", "TRBUNIF", "uuup", 1},
		{"top_dye", "TRBUNIF", "uuuf", 1 + 1e-9},   // The tracer is nowhere near 0.
		{"top_dye", "TRBPATCH", "uuufp", 1 - 1e-3}, // The tracer is lost.
		{"top_dye", "TRBPATCH", "uuufp", 1.1},      // It gains far too much.
	} {
		dir := copyFurther(t, c.run, "*restart*", "mesh_mask.nc", "namelist*")
		testfiles.Edit(t, dir, "*120_restart_trc.nc", multiplyBy(c.tracer, c.factor))
		settings := twoDyes
		if c.tracer == "TRBUNIF" {
			settings = "conserved: UNIF"
		}
		check := checkWith(t, settings, dir)
		if got := verdictLetters(check); got != c.want || len(check.Causes) > 0 {
			t.Errorf("%+v gives %s and %q", c, got, check.Causes)
		}
	}
}

func TestTheToleranceOfATracerIsAShareOfItsInventory(t *testing.T) {
	const share, years = 1e-8, 5 / 365.25
	for _, scale := range []float64{1e-15, 1, 2000} { // No range of temperature or salinity applies.
		dir := copyFurther(t, "top_dye_norad")
		testfiles.Edit(t, dir, "*restart_trc.nc", multiplyBy("TRBUNIF", scale))
		expectVerdicts(t, checkWith(t, "conserved: UNIF", dir), "uuup", "frc_v")
		testfiles.Edit(t, dir, "*120_restart_trc.nc", multiplyBy("TRBUNIF", 1+share))
		for factor, want := range map[float64]string{0.99: "uuuf", 1.01: "uuup"} {
			check := checkWith(t, fmt.Sprint("conserved: UNIF\ntracer-tol: ", factor*share/years), dir)
			expectVerdicts(t, check, want, "frc_v")
			audittest.Warned(t, check.Warnings, "whether the free surface is linear")
			if got := *check.Summary[3].Share; !testfiles.Near(got, share, 1e-6) {
				t.Errorf("the residual is %g of the inventory, want %g", got, share)
			}
		}
	}
}

func TestAWeightedSumIsConservedThoughItsPartsAreNot(t *testing.T) {
	dir := copyFurther(t, "top_dye_norad")
	testfiles.Edit(t, dir, "*120_restart_trc.nc", func(f *testfiles.File) { // One dye turns into four times as much.
		patch, uniform := f.Var("TRBPATCH").Values, f.Var("TRBUNIF").Values
		for n := range patch {
			patch[n], uniform[n] = patch[n]/2, uniform[n]+2*patch[n]
		}
	})
	check := checkWith(t, twoDyes+"sums: {right: {PATCH: 4, UNIF: 1}, wrong: {PATCH: 1, UNIF: 1}}", dir)
	expectVerdicts(t, check, "uuuffpf", "frc_v")
	record := audittest.Run(t, "sums: {right: {PATCH: 4, UNIF: 1}}", dir).Records[1]
	if want := 4*12303543069215.857 + 1136587613422305; !testfiles.Near(record.Values["right_mol"], want, 1e-15) {
		t.Errorf("got %v, want %.17g", record.Values, want)
	}
}

func TestATracerClosesWithTheFluxThatTheSettingsGiveIt(t *testing.T) {
	dir := further("top_dye_norad")
	// NEMO 5.0 applies this flux rn_Dt times over, and leaves a floor of it in every column.
	flux := fmt.Sprintf("tracer-tol: 1e-3\nterms: {FLUX-flux: {file: %q, name: dyeflux, ",
		filepath.Join(dir, "inputs.nc"))
	for settings, want := range map[string]string{
		"conserved: FLUX\ntracer-tol: 1e-3":                                "uuuf",
		"conserved: FLUX\n" + flux + "factor: 7200}}":                      "uuup",
		"conserved: FLUX\n" + flux + "factor: 7200000, units: mmol/m2/s}}": "uuup",
		"conserved: FLUX\n" + flux + "factor: 3600}}":                      "uuuf",
		"sums: {both: {FLUX: 3, PATCH: 1}}\n" + flux + "factor: 7200}}":    "uuup",
		"sums: {both: {FLUX: 3, PATCH: 1}}\n" + flux + "factor: -7200}}":   "uuuf",
	} {
		if got := verdictLetters(checkWith(t, settings, dir)); got != want {
			t.Errorf("%s gives %s, want %s", settings, got, want)
		}
	}
	expectVerdicts(t, checkWith(t, "conserved: FLUX", dir), "uuuf", "gives the tracer a flux at the surface")
	audittest.Refused(t, `units "W/m2" are not known`, "conserved: FLUX\n"+flux+"units: W/m2}}", dir)
}

func TestManyTracersAreEachSummedAsOneAloneIs(t *testing.T) {
	const count = 21
	dir := copyFurther(t, "top_dye_norad")
	testfiles.Edit(t, dir, "*restart_trc.nc", func(f *testfiles.File) {
		patch := f.Var("TRBPATCH")
		for n := range count {
			f.Add(fmt.Sprint("TRBX", n), patch.Dims, slices.Clone(patch.Values)...).
				Map(func(x float64) float64 { return math.Ldexp(x, n) })
		}
	})
	const parts = "\nlayers: [0, 50]\nregion: {west: {i: [1, 12], j: [1, 16]}}"
	for _, record := range audittest.Run(t, "tracers: all"+parts, dir).Records {
		for n := range count {
			got, want := record.Values[fmt.Sprintf("X%d_m3", n)], math.Ldexp(record.Values["PATCH_mol"], n)
			if got != want || want == 0 {
				t.Fatalf("%s, %s: tracer %d has %g, want %g", record.Region, record.Layer, n, got, want)
			}
		}
	}
}

func TestTracersOfEachRankAndOfLeapfrogAreRead(t *testing.T) {
	want := audittest.Run(t, twoDyes, further("top_dye_norad")).Records
	dir := copyFurther(t, "top_dye_norad")
	testfiles.Edit(t, dir, "*restart_trc.nc", func(f *testfiles.File) {
		f.Add("TRNPATCH", f.Var("TRBPATCH").Dims, slices.Clone(f.Var("TRBPATCH").Values)...)
		multiplyBy("TRBPATCH", 2)(f)
	})
	cutIntoTiles(t, dir, "*restart_trc.nc")
	audittest.Same(t, audittest.Run(t, twoDyes, dir).Records, want)
}

func TestMeansOfTracersTakeTheThicknessOfTheirPeriod(t *testing.T) {
	const inventory = 1136587613422304.8
	dir := copyFurther(t, "top_dye", "*grid_T.nc", "*ptrc_T.nc", "mesh_mask.nc", "namelist*")
	records := audittest.Run(t, "tracers: UNIF", dir).Records
	if len(records) != 2 || !testfiles.Near(records[1].Values["UNIF_mol"], inventory, 1e-8) {
		t.Errorf("got %v", records)
	}
	expectVerdicts(t, checkWith(t, byRK3+twoDyes, dir), "uuufu", "ln_trcrad")
	testfiles.Edit(t, dir, "*ptrc_T.nc", func(f *testfiles.File) { f.Var("PATCH").Set("interval_operation", "7200 s") })
	expectVerdicts(t, checkWith(t, byRK3+twoDyes, dir), "uuuuu", "not weighted by the thickness")

	testfiles.Remove(t, dir, "*grid_T.nc") // The tracers are then a series by themselves, with fixed cells.
	result := audittest.Run(t, "tracers: UNIF", dir)
	got := result.Records[1]
	if got.Source != "60h_ptrc_T" || !testfiles.Near(got.Values["UNIF_mol"], inventory, 3e-4) {
		t.Errorf("got %v", got)
	}
	expectVerdicts(t, checkWith(t, byRK3+twoDyes, dir), "uuuuu", "the thickness does not follow the sea level")
}

func TestOutputInOtherUnitsIsNotMixedWithTheRestarts(t *testing.T) {
	dir := copyFurther(t, "top_dye")
	testfiles.Edit(t, dir, "*trc*T.nc", func(f *testfiles.File) {
		multiplyBy("UNIF", 1000)(f)
		f.Var("UNIF").Set("units", "mmol/m3")
	})
	testfiles.Remove(t, dir, "*budget_*")
	for settings, key := range map[string]string{"": "UNIF_mol", "from: grid_T": "UNIF_mmol"} {
		result, count := audittest.Run(t, "tracers: UNIF\n"+settings, dir), 0
		for _, record := range result.Records {
			if record.Values[key] > 0 {
				count++
			}
		}
		if count != 2 {
			t.Errorf("with %q, %d records have %s", settings, count, key)
		}
	}
}

func TestWhatKeepsATracerFromClosingIsNamed(t *testing.T) {
	dir := further("top_dye")
	for settings, mention := range map[string]string{
		"free-surface: linear":               "lets passive tracers through z = 0",
		"processes: {tracer-damping: true}":  "tracer-damping",
		"processes: {open-boundaries: true}": "closed edges",
	} {
		expectVerdicts(t, checkWith(t, twoDyes+settings, dir), "uuuuu", mention)
	}
}

func TestBadTracersAreRefused(t *testing.T) {
	dir := copyFurther(t, "top_dye_norad")
	audittest.Refused(t, `no file has the 3-D tracer "PACH"; did you mean "PATCH"`, "tracers: PACH", dir)
	audittest.Refused(t, "the name heat is taken", "sums: {heat: {PATCH: 1}}", dir)
	audittest.Refused(t, "the files show no passive tracer", "tracers: all", testfiles.Path(cleanRun))
	testfiles.Edit(t, dir, "*120_restart_trc.nc", func(f *testfiles.File) { *f.Var("TRBUNIF").At(0, 1, 8, 5) = 1e20 })
	audittest.Refused(t, "TRBUNIF: the wet cell i=6, j=9, k=2 holds the fill value", twoDyes, dir)
}
