package audit_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// rounded applies a function to some variables, but not to their fill values.
func rounded(round func(float64) float64, names ...string) fileChange {
	return func(f *testfiles.File) {
		for _, name := range names {
			f.Var(name).Map(func(x float64) float64 {
				if math.Abs(x) > 1e19 {
					return x
				}
				return round(x)
			})
		}
	}
}

func toDecimals(count int) func(float64) float64 {
	return func(x float64) float64 { return math.Round(x*math.Pow10(count)) / math.Pow10(count) }
}

// toBits keeps some bits of the mantissa, and cuts off the rest.
func toBits(count int) func(float64) float64 {
	return func(x float64) float64 {
		return math.Float64frombits(math.Float64bits(x) >> (52 - count) << (52 - count))
	}
}

func withAttribute(variable, name string, value int) fileChange {
	return func(f *testfiles.File) { f.Var(variable).Set(name, value) }
}

func TestTheVerdictNamesTheVariableThatWasRounded(t *testing.T) {
	viaKelvin := func(x float64) float64 { return toSingle(x+273.15) - 273.15 }
	for mention, c := range map[string]struct {
		verdicts string
		change   fileChange
	}{
		"toce was rounded to 7 digits": {
			"upp", withAttribute("toce", "QuantizeGranularBitRoundNumberOfSignificantDigits", 7),
		},
		"toce was rounded to 6 digits": {
			"upp", withAttribute("toce", "_QuantizeBitGroomNumberOfSignificantDigits", 6),
		},
		"toce was rounded to 5 digits":  {"upp", withAttribute("toce", "number_of_significant_digits", 5)},
		"soce was rounded to 4 digits":  {"pup", withAttribute("soce", "quantization_nsd", 4)},
		"soce was rounded to 9 bits":    {"pup", withAttribute("soce", "quantization_nsb", 9)},
		"e3t was rounded to 12 bits":    {"uup", withAttribute("e3t", "_QuantizeBitRoundNumberOfSignificantBits", 12)},
		"qt was rounded to steps of 1 ": {"upp", withAttribute("qt", "least_significant_digit", 0)},

		"toce was rounded to steps of 0.001, to judge":    {"upp", rounded(toDecimals(3), "toce")},
		"toce was rounded to steps of 3.05e-05, to judge": {"upp", rounded(viaKelvin, "toce")},
		"soce was rounded to 16 bits of mantissa, to":     {"pup", rounded(toBits(16), "soce")},
		"ssh was rounded to steps of 0.0001, to judge":    {"ppu", rounded(toDecimals(4), "ssh")},
		"qt was rounded to steps of 0.01, to judge":       {"upp", rounded(toDecimals(2), "qt")},
		"empmr was rounded to steps of 0.001, to judge":   {"uuu", rounded(toDecimals(3), "qt", "empmr", "saltflx")},
	} {
		t.Run(mention, func(t *testing.T) {
			expectVerdicts(t, checkRun(t, editSnapshots(t, cleanRun, c.change), rk3), c.verdicts, mention)
		})
	}
}

func TestARoundedMeshRaisesNoAlarm(t *testing.T) {
	for name, change := range map[string]fileChange{
		"e1t was rounded to float32":            func(f *testfiles.File) { f.Var("e1t").Retype(store.Float32) },
		"e1t and e2t were rounded to float32, ": roundToFloat32("e1t", "e2t"),
		"e1t was rounded to 19 bits":            rounded(toBits(19), "e1t"),
	} {
		for _, files := range []string{snapshotFiles, "*restart.nc"} {
			dir := testfiles.CopyRun(t, cleanRun, files, "mesh_mask.nc", "namelist_cfg")
			testfiles.Edit(t, dir, "mesh_mask.nc", change)
			expectVerdicts(t, checkRun(t, dir, rk3), "u??", name)
		}
	}
	dir := testfiles.CopyRun(t, leakyRun, "*restart.nc", "mesh_mask.nc", "namelist_cfg")
	testfiles.Edit(t, dir, "mesh_mask.nc", roundToFloat32("e3t_1d"))
	expectVerdicts(t, checkRun(t, dir, rk3), "fu?", "e3t_1d was rounded to float32")
}

func TestRecordsMayDifferInPrecision(t *testing.T) {
	for record := range 4 {
		dir := editSnapshots(t, cleanRun, func(f *testfiles.File) {
			values := f.Var("toce").Values
			for n := record * len(values) / 4; n < (record+1)*len(values)/4; n++ {
				values[n] = toBits(14)(values[n])
			}
		})
		want := "upp"
		if record == 1 || record == 2 { // The span does not depend on the records between its ends.
			want = "ppp"
		}
		if got := verdictLetters(checkRun(t, dir, rk3)); got != want {
			t.Errorf("with record %d rounded, got %s, want %s", record, got, want)
		}
	}
}

// roundFirstThickness keeps 4 significant digits of e3t in the first record of a file.
func roundFirstThickness(f *testfiles.File) {
	e3t := f.Var("e3t")
	for n, x := range e3t.Values[:len(e3t.Values)/e3t.Dims[0].Len] {
		if x > 0 && x < 1e19 {
			e3t.Values[n] = toDecimals(3 - int(math.Floor(math.Log10(x))))(x)
		}
	}
}

func TestTheThicknessAloneMayBeRoundedInOneRecord(t *testing.T) {
	for name, change := range map[string]fileChange{"with": func(*testfiles.File) {}, "without": drop("zos")} {
		dir := testfiles.CopyRun(t, cleanRun, "*grid_T.nc", "mesh_mask.nc", "namelist_cfg")
		testfiles.Edit(t, dir, "*grid_T.nc", roundFirstThickness)
		testfiles.Edit(t, dir, "*grid_T.nc", change)
		t.Run(name+" the sea level", func(t *testing.T) {
			expectVerdicts(t, checkRun(t, dir, rk3), "uuu", "e3t was rounded to 4 digits")
		})
	}
}

// In some months the sea level of this run is so near 0 that its cells have their round thicknesses at rest.
func TestAThicknessThatIsRoundAtRestIsNotBlamed(t *testing.T) {
	text := explanations(checkRun(t, testfiles.Path(cmipPair), namelist.Settings{}))
	if strings.Contains(text, "bits of mantissa") {
		t.Error(text)
	}
}

func TestRoundNumbersOfTheModelCostNoVerdict(t *testing.T) {
	// This run starts from float32 in cells of 10 m, has no flux, and is stored as float64.
	o := restingOcean{grid: testGrid, pattern: patterns["noisy"], storage: storages["widened"], change: 1e4}
	o.isExact = true
	for leak, want := range map[float64]hsb.Verdict{0: hsb.Pass, 1e-5: hsb.Fail} {
		o.leak = leak
		if got := o.check(t).Quantities[heatIndex]; got.Verdict != want {
			t.Errorf("a leak of %g gives %s: %+v", leak, got.Verdict, got.Missing)
		}
	}
	// This one has a prescribed flux of 133.6 W m-2, and its heat is off by far less than the last digit of that.
	dir := editSnapshots(t, cleanRun, setEverywhere("hflx_rnf_cea", 133.6))
	if span := checkRun(t, dir, rk3).Quantities[heatIndex].Span; span.Uncertainty > 1e-8 {
		t.Errorf("the uncertainty is %g", span.Uncertainty)
	}
}

func TestPrecisionIgnoresTheLayout(t *testing.T) {
	dir := editSnapshots(t, cleanRun, rounded(toDecimals(4), "toce", "ssh", "qt"), roundToFloat32("e3t", "empmr"))
	testfiles.Edit(t, dir, "mesh_mask.nc", roundToFloat32("e1t"))
	one := checkRun(t, dir, rk3)
	six := checkRun(t, dir, namelist.Settings{TimeScheme: "rk3", Ranks: "3x2", Threads: 3, Backend: "go"})
	expectSameBalances(t, one, six)
}

func TestLocateAllowsForRounding(t *testing.T) {
	for _, change := range []fileChange{
		rounded(toDecimals(6), "toce"), rounded(toBits(22), "toce", "soce", "e3t"), rounded(toDecimals(2), "qt"),
	} {
		dir := editSnapshots(t, leakyRun, change)
		expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Fail, nineColumns, " rounded to")
	}
	dir := editSnapshots(t, leakyRun)
	testfiles.Edit(t, dir, "*budget_U.nc", rounded(toBits(22), "uadv_heattr"))
	expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Fail, nineColumns, "uadv_heattr was rounded to 22 bits")
}

func TestCompareCountsTheCellsThatRoundingDoesNotExplain(t *testing.T) {
	other := editSnapshots(t, cleanRun, addToCell("toce", 0.5, 0), rounded(toDecimals(3), "toce"))
	c := compareRuns(t, copyCleanSnapshots(t), other, namelist.Settings{})
	if f := c.First.Fields[0]; f.Rounding != "to steps of 0.001 in B" || *f.BeyondRounding != 1 || f.Cells < 100 {
		t.Errorf("got %+v", f)
	}
}

// restartThenSnapshots returns the clean run's restart of step 24, and its snapshots from that step on.
func restartThenSnapshots(t *testing.T, changes ...fileChange) (dir string) {
	dir = testfiles.CopyRun(t, cleanRun, "*24_restart.nc", snapshotFiles, "mesh_mask.nc", "namelist_cfg")
	path := testfiles.Glob(t, dir, snapshotFiles)[0]
	f := testfiles.Load(t, path).Slice("time_counter", 1, 4)
	for _, change := range changes {
		change(f)
	}
	f.Save(t, path)
	return dir
}

func TestSeriesThatDisagreeAreNotChained(t *testing.T) {
	expectVerdicts(t, checkRun(t, restartThenSnapshots(t), rk3), "ppp", "")

	// Each series still closes by itself.
	check := checkRun(t, restartThenSnapshots(t, addEverywhere("ssh", 1e-3)), rk3)
	expectVerdicts(t, check, "ppu", "their volume differs by")
	audittest.Warned(t, check.Warnings, "restart .* and 6h_budget_T .* both hold 0001-01-01T12:00:00, but their volume")

	// Heat is moved from one cell to the one below, which changes no total.
	moveHeat := func(f *testfiles.File) {
		for record := range 3 {
			*f.Var("toce").At(record, 1, 11, 4) += 1 / *f.Var("e3t").At(record, 1, 11, 4)
			*f.Var("toce").At(record, 2, 11, 4) -= 1 / *f.Var("e3t").At(record, 2, 11, 4)
		}
	}
	expectVerdicts(t, checkRun(t, restartThenSnapshots(t, moveHeat), rk3), "upp", "in the cell i=5, j=12, k=2, tn is")
}

func TestSeriesNeedAgreeOnlyToTheirPrecision(t *testing.T) {
	for _, change := range []fileChange{toFloat32, rounded(toDecimals(2), "toce", "soce", "e3t", "ssh")} {
		dir := testfiles.CopyRun(t, cleanRun, "*restart.nc", snapshotFiles, "mesh_mask.nc", "namelist_cfg")
		testfiles.Edit(t, dir, snapshotFiles, change)
		expectVerdicts(t, checkRun(t, dir, rk3), "ppp", "")
	}
}

func TestEarlySnapshotsDisagreeOnlyByMoreThanAStep(t *testing.T) {
	for warming, want := range map[float64]bool{0: false, 1: true} {
		dir := testfiles.CopyRun(t, "nemo-5.0/full_T_linssh_mlf")
		testfiles.Edit(t, dir, snapshotFiles, addEverywhere("toce", warming))
		warnings := strings.Join(checkRun(t, dir, namelist.Settings{}).Warnings, "\n")
		if strings.Contains(warnings, "not joined") != want {
			t.Errorf("with %g K more, the warnings are %s", warming, warnings)
		}
	}
}

func TestLegsThatShareATimeMayDifferInPrecision(t *testing.T) {
	for warming, agrees := range map[float64]bool{0: true, 1e-3: false} {
		dir := copyCleanSnapshots(t)
		path := testfiles.Glob(t, dir, snapshotFiles)[0]
		f := testfiles.Load(t, path)
		second := f.Slice("time_counter", 1, 4)
		addToCell("toce", warming, 0)(second)
		toFloat32(second)
		f.Slice("time_counter", 0, 2).Save(t, path)
		second.Save(t, filepath.Join(dir, "FULL_6h_00010102_00010102_budget_T.nc"))
		if agrees {
			expectVerdicts(t, checkRun(t, dir, rk3), "uu?", "float32")
		} else {
			audittest.Refused(t, "overlap.* with different values", "", dir)
		}
	}
}

// unpackedFrom16Bits returns a variable to the values that it would have after being packed and unpacked.
func unpackedFrom16Bits(name string, toType func(float64) float64) fileChange {
	return func(f *testfiles.File) {
		isFill := func(x float64) bool { return math.Abs(x) > 1e19 }
		values := slices.DeleteFunc(slices.Clone(f.Var(name).Values), isFill)
		least, most := slices.Min(values), slices.Max(values)
		step, middle := toType((most-least)/65532), toType((most+least)/2)
		rounded(func(x float64) float64 { return toType(toType(math.Round((x-middle)/step)*step) + middle) }, name)(f)
	}
}

func TestAMeshWithFewWidthsMayHaveBeenRounded(t *testing.T) {
	for name, change := range map[string]fileChange{
		"e2t was rounded to steps":  unpackedFrom16Bits("e2t", func(x float64) float64 { return x }),
		"e1t was rounded to 9 bits": rounded(toBits(9), "e1t"),
	} {
		dir := testfiles.CopyRun(t, cleanRun, snapshotFiles, "mesh_mask.nc", "namelist_cfg")
		testfiles.Edit(t, dir, "mesh_mask.nc", change)
		expectVerdicts(t, checkRun(t, dir, rk3), "u??", name)
	}
}

func TestAPackedProfileIsUnpacked(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun, "*restart.nc", "mesh_mask.nc", "namelist_cfg")
	want := audittest.Run(t, "", dir).Records[0].Values[audit.KeyVolume]
	testfiles.Edit(t, dir, "mesh_mask.nc", func(f *testfiles.File) {
		profile := f.Var("e3t_1d").Map(func(x float64) float64 { return math.Round(1e6 * x) })
		profile.Retype(store.Int32).Set("scale_factor", 1e-6)
	})
	if got := audittest.Run(t, "", dir).Records[0].Values[audit.KeyVolume]; !testfiles.Near(got, want, 1e-8) {
		t.Errorf("the volume is %g, want %g", got, want)
	}
	if volume := checkRun(t, dir, rk3).Quantities[volumeIndex]; volume.Verdict == hsb.Fail {
		t.Errorf("the volume fails: %+v", volume.FirstFailure)
	}
}

func TestPartsOfARestartMayHaveBeenRounded(t *testing.T) {
	for name, change := range map[string]fileChange{
		"initial heat": rounded(toSingle, "hc_loc_ini"),
		"initial salt": rounded(toDecimals(3), "sc_loc_ini"),
		"areas":        rounded(toBits(12), "surf_ini"),
		"date": func(f *testfiles.File) {
			f.Var("ndastp").Map(func(float64) float64 { return 10102 }).Set("number_of_significant_digits", 4)
		},
		"sea level": rounded(toDecimals(3), "sshn", "ssh_ini"),
	} {
		dir := testfiles.CopyRun(t, cleanRun, "*restart.nc", "mesh_mask.nc", "namelist_cfg")
		testfiles.Edit(t, dir, "*restart.nc", change)
		if check := checkRun(t, dir, rk3); check.Verdict == hsb.Fail {
			t.Errorf("%s: got %s", name, verdictLetters(check))
		}
	}
}

func TestTheUserMaySayThatRoundValuesAreExact(t *testing.T) {
	dir := editSnapshots(t, cleanRun, rounded(toDecimals(2), "qt"))
	expectVerdicts(t, checkRun(t, dir, rk3), "upp", "round-values: exact")
	exact := namelist.Settings{TimeScheme: "rk3", RoundValues: "exact"}
	if got := verdictLetters(checkRun(t, dir, exact)); got != "fpp" {
		t.Errorf("got %s, although the flux is not what the model had", got)
	}
}

func TestSeriesInDifferentCalendarsAreNotChained(t *testing.T) {
	dir := testfiles.CopyRun(t, cleanRun, snapshotFiles, "*restart.nc", "mesh_mask.nc", "namelist_cfg")
	testfiles.Edit(t, dir, snapshotFiles, func(f *testfiles.File) {
		for _, name := range []string{"time_counter", "time_instant", "time_centered"} {
			f.Var(name).Set("calendar", "all_leap").Set("units", "seconds since 1950-01-01")
		}
	})
	testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), "&namrun nn_leapy = 0 /\n&namsbc ln_rnf = T /")
	expectVerdicts(t, checkRun(t, dir, rk3), "uuu", "calendar")
}

func TestLocateAllowsForTransportsThatWereUnpackedToFloat32(t *testing.T) {
	dir := editSnapshots(t, leakyRun)
	testfiles.Edit(t, dir, "*budget_U.nc", unpackedFrom16Bits("uadv_salttr", toSingle))
	expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Fail, nineColumns, "uadv_salttr was rounded to steps")
}
