package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const byRK3 = "time-scheme: rk3\n"

// warmCell adds to the temperature of one cell at the second level, from the third record on. Its indices count from 1.
func warmCell(i, j int) fileChange {
	return func(f *testfiles.File) {
		for record := 2; record < 4; record++ {
			*f.Var("toce").At(record, 1, j-1, i-1) += 1e-4
		}
	}
}

func TestTheInteriorHasTheBudgetOfNumPy(t *testing.T) {
	check := checkWith(t, byRK3, further("bdy_triad"))
	expectVerdicts(t, check, "ppp", "")
	expectText(t, fmt.Sprint(check.NotChecked), "the 84 columns of the rim")
	expectText(t, fmt.Sprint(check.Quantities[0].Span.Inputs, check.Quantities[2].Span.Inputs),
		"uadv_heattr, west edge", "udiff_heattr, east edge", "uocetr_eff, west edge")
	for run, rows := range map[string]int{"bdy_triad": 9, "bdy_iso": 3} {
		if compared := expectBudgets(t, byRK3, further(run), "snapshots+transports"); compared != rows {
			t.Errorf("%s: %d budgets were compared, want %d", run, compared, rows)
		}
	}
	location := locateLeaks(t, further("bdy_triad"), rk3)
	expectLeaks(t, location, hsb.Pass, "", "")
	if q := location.Quantities; len(q) != 3 || q[0].Passed != 220 || q[2].Passed != 220 {
		t.Errorf("got %+v", q)
	}
}

func TestTheRimIsFoundFromAnyOfItsSources(t *testing.T) {
	const segments = `&nambdy ln_bdy = T nb_bdy = 2 ln_coords_file = F, F nn_rimwidth = 3, 3 /
&nambdy_index ctypebdy = 'W' nbdyind = 2 nbdybeg = 2 nbdyend = 15 /
&nambdy_index ctypebdy = 'E' nbdyind = -1 /
&unused`
	for _, c := range []struct {
		removed         []string
		group, settings string
		rim             string
	}{
		{[]string{"bdy_mesh.nc"}, "", "", "84 columns of the rim, which the open edges set (coordinates.bdy.nc)"},
		{[]string{"*bdy*.nc"}, segments, "", "84 columns of the rim, which the open edges set (nambdy_index)"},
		{[]string{"*bdy*.nc"}, "", "", "180 columns of the rim, which the open edges set (3 columns along the whole"},
		{nil, "", "rim: 3", "180 columns of the rim, which the open edges set (the settings)"},
		{[]string{"namelist_cfg"}, "", "processes: {runoff: true}", "84 columns"},
	} {
		dir := copyFurther(t, "bdy_triad")
		if c.group != "" {
			replaceIn(t, dir, "namelist_cfg", "&nambdy\n", c.group+"\n")
		}
		for _, pattern := range c.removed {
			testfiles.Remove(t, dir, pattern)
		}
		check := checkWith(t, byRK3+c.settings, dir)
		expectVerdicts(t, check, "ppp", "")
		expectText(t, fmt.Sprint(check.NotChecked), c.rim)
	}
}

func TestALeakInTheInteriorIsFoundAndOneInTheRimIsNot(t *testing.T) {
	for i, want := range map[int]string{4: "", 5: "heat by 02T12: 5,9", 20: "heat by 02T12: 20,9", 21: ""} {
		dir := copyFurther(t, "bdy_triad")
		testfiles.Edit(t, dir, "*budget_T.nc", warmCell(i, 9))
		letters, verdict := "fpp", hsb.Fail
		if want == "" {
			letters, verdict = "ppp", hsb.Pass
		}
		expectVerdicts(t, checkWith(t, byRK3, dir), letters, "")
		expectLeaks(t, locateLeaks(t, dir, rk3), verdict, want, "")
	}
}

func TestWaterThatLeaksInTheInteriorIsPlaced(t *testing.T) {
	dir := copyFurther(t, "bdy_triad")
	testfiles.Edit(t, dir, "*budget_T.nc", func(f *testfiles.File) { *f.Var("empmr").At(1, 5, 9) += 1e-6 })
	expectVerdicts(t, checkWith(t, byRK3, dir), "ppf", "")
	expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Fail, "volume by 02T00: 10,6", "")
}

func TestAnInteriorWithoutSoundTransportsIsUndecided(t *testing.T) {
	expectVerdicts(t, checkWith(t, byRK3, further("bdy_iso")), "uup", "no diffusive transport with the standard iso")
	for mention, c := range map[string]struct {
		want, settings string
		change         fileChange
	}{
		"(the diffusive transport) is missing": {"upp", byRK3, drop("udiff_heattr")},
		"heat transports are at fault":         {"upp", byRK3, multiplyBy("uadv_heattr", 1.001)},
		"uocetr_eff is missing":                {"ppu", byRK3, drop("uocetr_eff")},
		"uocetr_eff was rounded":               {"ppu", byRK3, roundToFloat32("uocetr_eff")},
		"up to a step apart":                   {"uuu", "time-scheme: leapfrog", func(*testfiles.File) {}},
		"in no transport": {
			"uup", byRK3 + "processes: {bottom-boundary-layer: true}", multiplyBy("udiff_heattr", 2),
		},
	} {
		t.Run(mention, func(t *testing.T) {
			dir := copyFurther(t, "bdy_triad")
			testfiles.Edit(t, dir, "*budget_U.nc", c.change)
			expectVerdicts(t, checkWith(t, c.settings, dir), c.want, mention)
		})
	}
	dir := copyFurther(t, "bdy_triad")
	testfiles.Edit(t, dir, "*budget_U.nc", func(f *testfiles.File) { *f.Var("uadv_salttr").At(1, 8, 3) = 1e20 })
	if _, err := openRun(t, dir, rk3).Check(t.Context()); err == nil {
		t.Error("a hole in the transports gives a verdict")
	} else {
		expectText(t, err.Error(), "uadv_salttr: the wet cell i=4, j=9 of record 2 has no transport")
	}
	testfiles.Remove(t, dir, "*budget_[UV].nc")
	expectVerdicts(t, checkWith(t, byRK3, dir), "uuu", "judges the interior from the lateral transports")
}

func TestARegionIsJudgedByItsOwnEdges(t *testing.T) {
	const near, far = "region: {near: {i: [18, 24], j: [6, 12]}}\n", "region: {far: {i: [2, 12], j: [2, 20]}}\n"
	const alone = "only-regions: true\n"
	run := testfiles.Path(leakyRun)
	for settings, want := range map[string]string{near + alone: "fpp", far + alone: "ppp", far: "fpp"} {
		expectVerdicts(t, checkWith(t, "from: budget_T\n"+settings, run), want, "")
	}
	check := checkWith(t, far+alone, run) // The restarts take the output's fluxes and transports.
	expectVerdicts(t, check, "ppp", "")
	expectText(t, fmt.Sprint(check.NotChecked), "outside the regions", "the volume in each region")
	if verdicts := check.Regions[0].Series[0].Verdicts; verdicts["heat"] != hsb.Pass {
		t.Errorf("the restarts give %v", verdicts)
	}
	// The leak is 0.01 W/m2 of the whole ocean, which has 600 equal columns.
	leak := checkWith(t, "from: budget_T\n"+near+alone, run).Regions[0].Series[0].Intervals[2]
	if want := 0.01 * 600 / 49; !testfiles.Near(leak.Residual, want, 1e-6) {
		t.Errorf("the region gains %g W/m2, want %g", leak.Residual, want)
	}
	expectLeaks(t, locateLeaks(t, run, settingsOf(t, near+alone)), hsb.Fail, nineColumns, "")
	expectLeaks(t, locateLeaks(t, run, settingsOf(t, far+alone)), hsb.Pass, "", "")
}

func TestARegionClosesAcrossTheFoldAndTheCyclicEdge(t *testing.T) {
	const regions = "only-regions: true\nregion: {top: {i: [1, 9], j: [10, 16]}, east: {i: [20, 24], j: [1, 16]}}"
	check := checkWith(t, "from: budget_T\n"+regions, testfiles.Path(cleanRun))
	expectVerdicts(t, check, "ppp", "")
	if len(check.Regions) != 2 || len(check.Regions[1].Quantities) != 2 {
		t.Errorf("got %+v", check.Regions)
	}
}

func TestARegionWithoutTransportsLeavesTheVerdictOnTheWholeOcean(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun)
	testfiles.Remove(t, dir, "*budget_[UV].nc")
	check := checkWith(t, "only-regions: true\nregion: {far: {i: [2, 12], j: [2, 20]}}", dir)
	expectVerdicts(t, check, "fpp", "")
	expectText(t, fmt.Sprint(check.NotChecked), "the regions by themselves, as there are no lateral transports")
	inRim := settingsOf(t, "only-regions: true\nregion: {rim: {i: [2, 4], j: [2, 9]}}")
	_, err := openRun(t, further("bdy_triad"), inRim).Check(t.Context())
	expectText(t, fmt.Sprint(err), "the region rim holds no wet column outside any rim")
}

func TestANestIsJudgedWithinItsSponge(t *testing.T) {
	for _, leaks := range []bool{false, true} {
		dir := testfiles.CopyRun(t, cleanRun, "*restart*.nc", "mesh_mask.nc", "namelist_cfg")
		nest := copyFurther(t, "bdy_triad", "BDY*", "mesh_mask.nc", "namelist_cfg")
		replaceIn(t, nest, "namelist_cfg", "ln_bdy = .true.",
			"ln_bdy = .false. /\n&namagrif ln_agrif_2way = .false.\n/\n&unused")
		want := "ppp"
		if leaks {
			testfiles.Edit(t, nest, "*budget_T.nc", warmCell(10, 8))
			want = "fpp"
		}
		for _, path := range testfiles.Glob(t, nest, "*") {
			must(t, os.Rename(path, filepath.Join(dir, "1_"+filepath.Base(path))))
		}
		testfiles.Write(t, filepath.Join(dir, "AGRIF_FixedGrids.in"), "1\n3 9 3 9 1 1 1\n0\n")
		check := checkWith(t, byRK3, dir)
		expectVerdicts(t, check, want, "")
		notChecked := fmt.Sprint(check.NotChecked)
		expectText(t, notChecked, "in the nest 1_*", "the 7 columns of the ghost cells and the sponge")
		if len(check.Regions) != 1 || strings.Contains(notChecked, "whose edges are open") {
			t.Errorf("got %+v and %s", check.Regions, notChecked)
		}
	}
}
