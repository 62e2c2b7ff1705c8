package reading_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// These real runs have a stream of float64 snapshots, and restarts. The first gains heat from nowhere.
const (
	gyreWithLeak = "nemo-5.0/gyre_leak"
	closedRun    = "nemo-5.0/full_T_nomelt"
)

func copyStreamOf(t *testing.T, run string) (dir string) {
	return testfiles.CopyRun(t, run, "*budget_T.nc", meshName, "namelist_cfg")
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// putFirst puts groups at the top of a namelist, where they take the place of those of the same names.
func putFirst(t *testing.T, dir, groups string) {
	path := filepath.Join(dir, "namelist_cfg")
	testfiles.Write(t, path, groups+"\n"+readText(t, path))
}

// wantVerdicts checks some files. It wants the first letters of the verdicts on heat, salt and volume,
// and a phrase in what would decide them.
func wantVerdicts(t *testing.T, want, phrase, settings string, paths ...string) *audit.Check {
	t.Helper()
	check := checkOf(t, rk3+settings, paths...)
	var got string
	var missing []audit.Gap
	for _, q := range check.Quantities {
		got, missing = got+string(q.Verdict[:1]), append(missing, q.Missing...)
	}
	text, err := json.Marshal(missing)
	must(t, err)
	if got != want || !strings.Contains(string(text), phrase) {
		t.Errorf("got %s, lacking %s; want %s, with %q", got, text, want, phrase)
	}
	return check
}

func TestOnlyASwitchThatOpensTheBudgetCostsTheVerdict(t *testing.T) {
	const (
		bergs    = "&namberg ln_icebergs = T /\n&namsbc nn_fsbc = 2 /"
		banner42 = "     NEMO version 4.0  (2020)\n   ocean time step  rn_Dt   =  14400.\n"
	)
	for _, c := range []struct{ groups, log, stream, restarts, named string }{
		{groups: "&nambdy nb_bdy = 1 /", stream: "uuu", restarts: "uuu", named: "nb_bdy"},
		{groups: "&nambdy nb_bdy = 1, ln_bdy = F /", stream: "fpp", restarts: "fpp"},
		{log: " Number of open boundary sets :  1", stream: "uuu", restarts: "uuu", named: "ln_bdy"},
		{log: "  Apply relaxation  ln_tradmp   =  T", stream: "uup", restarts: "uup", named: "ln_tradmp"},
		{groups: "&namisf ln_isf = T, ln_isfcpl = T /", stream: "uuu", restarts: "uuu", named: "ln_isfcpl"},
		{groups: "&namisf ln_isf = F, ln_isfcpl = T /", stream: "fpp", restarts: "fpp"},
		{groups: "&namrun ln_iscpl = T, nn_it000 = 1 /", stream: "uuu", restarts: "uuu", named: "ln_iscpl"},
		{groups: "&nam_asminc ln_asmdin = T /", stream: "uuu", restarts: "uuu", named: "ln_asmdin"},
		{groups: "&namsbc nn_ice = 1 /", stream: "upp", restarts: "upp", named: "nn_ice = 1"},
		{groups: "&namdom nn_acc = 1 /", stream: "uup", restarts: "uup", named: "nn_acc"},
		{groups: "&namdiu ln_diurnal_only = T /", stream: "uuu", restarts: "uuu", named: "ln_diurnal_only"},
		{groups: "&namsbc ln_cpl = T /", stream: "upp", restarts: "fpp", named: "hflx_rnf_cea"},
		{groups: "&namsbc ln_cpl = T /\n&namsbc_cpl sn_rcv_rnf = 'none', 'no' /", stream: "fpp", restarts: "fpp"},
		{groups: "&namsbc ln_cpl = T /\n&NAMSBC_CPL SN_RCV_RNF%CLDES = none , /", stream: "fpp", restarts: "fpp"},
		{groups: "&namsbc_cpl sn_rcv_rnf = 'coupled', 'no' /", stream: "fpp", restarts: "fpp"},
		{groups: bergs, stream: "fpp", restarts: "fpp"},
		{groups: bergs, log: banner42, stream: "upu", restarts: "fpp", named: "ln_icebergs"},
		{groups: "&namberg ln_icebergs = T /", log: banner42, stream: "fpp", restarts: "fpp"},
		{
			groups: "&namberg ln_icebergs = T, ln_passive_mode = T /\n&namsbc nn_fsbc = 2 /", log: banner42,
			stream: "fpp", restarts: "fpp",
		},
		{groups: "&namwad ln_wd_dl = T /\n&namsbc nn_fsbc = 2 /", stream: "uuu", restarts: "fpp", named: "ln_wd_dl"},
		{groups: "&namwad ln_wd_dl = T /", stream: "fpp", restarts: "fpp"},
		{
			groups: "&namsbc nn_ice = 2, ln_ssr = T, nn_fwb = 2, ln_apr_dyn = T /\n&namcfg ln_closea = T /\n" +
				"&namtsd ln_tsd_dmp = T /\n&nam_tide ln_tide = T /\n&namsto ln_sto_eos = T /",
			stream: "fpp", restarts: "fpp",
		},
		{groups: "&namrun nn_it000 = 1, nn_itend = <LAST>\n cn_exp 'A'\n/", stream: "fpp", restarts: "fpp"},
	} {
		t.Run(c.groups+c.log, func(t *testing.T) {
			dir := testfiles.CopyRun(t, gyreWithLeak)
			putFirst(t, dir, c.groups)
			testfiles.Write(t, filepath.Join(dir, "ocean.output"), c.log)
			wantVerdicts(t, c.stream, c.named, "from: budget_T", dir)
			wantVerdicts(t, c.restarts, "", "from: restart", dir)
		})
	}
}

func TestNEMO36HasRiversAndDampingUnlessItsNamelistSaysOtherwise(t *testing.T) {
	dir := copyStreamOf(t, gyreWithLeak)
	path := filepath.Join(dir, "namelist_cfg")
	const old = "&namcfg cp_cfg = 'gyre' /\n"
	testfiles.Write(t, path, old)
	wantVerdicts(t, "uup", "ln_tradmp", "", dir)
	testfiles.Write(t, path, old+"&namsbc ln_rnf = F /\n&nambbc ln_trabbc = F /\n&namtra_dmp ln_tradmp = F /")
	wantVerdicts(t, "fpp", "", "", dir)
}

func TestANamelistThatIsNotTheRunsTellsNothing(t *testing.T) {
	const (
		reference = "&namsbc ln_usr = F, ln_rnf = F /\n&namrun nn_it000 = 1 /"
		written   = "&NAMSBC LN_USR = T, LN_RNF = F, /"
	)
	for name, c := range map[string]struct{ cfg, ref, dyn, want string }{
		"empty":                      {want: "uuu"},
		"comments":                   {cfg: "! &namsbc ln_rnf = F /", want: "uuu"},
		"empty groups":               {cfg: "&namrun /\n&namsbc\n/", want: "uuu"},
		"empty, over a reference":    {ref: reference, want: "uuu"},
		"cut short":                  {cfg: "&namrun nn_it000 = 1 /", ref: reference, want: "uuu"},
		"whole":                      {cfg: "&namsbc ln_usr = T /", ref: reference, want: "fpp"},
		"empty, beside NEMO's own":   {ref: reference, dyn: written, want: "fpp"},
		"cut short, with NEMO's own": {cfg: "&namrun nn_it000 = 1 /", ref: reference, dyn: written, want: "fpp"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyStreamOf(t, gyreWithLeak)
			testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), c.cfg)
			testfiles.Write(t, filepath.Join(dir, "namelist_ref"), c.ref)
			testfiles.Write(t, filepath.Join(dir, "output.namelist.dyn"), c.dyn)
			wantVerdicts(t, c.want, "", "", dir)
		})
	}
}

func TestAFaultThatMayHideASwitchIsRefused(t *testing.T) {
	dir := copyStreamOf(t, gyreWithLeak)
	putFirst(t, dir, "&namtra_dmp\n ln_tradmp .true.\n/")
	audittest.Refused(t, `namelist_cfg:2: cannot read "ln_tradmp .true."`, "", dir)
}

func TestLegsCountOnlyWhatHoldsForAllOfThem(t *testing.T) {
	const heated = "&nambbc ln_trabbc = T, nn_geoflx = 1, rn_geoflx_cst = 0.01 /"
	for _, c := range []struct{ first, second, want, named string }{
		{first: "", second: "", want: "fpp"},
		{first: "", second: "&namtra_dmp ln_tradmp = T /", want: "uup", named: "ln_tradmp"},
		{first: heated, second: heated, want: "fpp"},
		{first: heated, second: "", want: "upp", named: "hfgeou"},
		{first: heated, second: "&nambbc ln_trabbc = T, nn_geoflx = 0 /", want: "upp", named: "hfgeou"},
		{first: heated, second: strings.Replace(heated, "0.01", "0.02", 1), want: "upp", named: "hfgeou"},
	} {
		first, second := copyStreamOf(t, gyreWithLeak), testfiles.CopyRun(t, gyreWithLeak, "namelist_cfg")
		putFirst(t, first, c.first)
		putFirst(t, second, c.second)
		wantVerdicts(t, c.want, c.named, "", first, second)
	}
	first, second := copyStreamOf(t, gyreWithLeak), copyStreamOf(t, gyreWithLeak)
	putFirst(t, first, "&namdom ln_linssh = T /")
	putFirst(t, second, "&namdom ln_linssh = F /")
	audittest.Refused(t, "differ in their free-surface", "", first, second)
}

// addNest copies the files of a run into a directory, under the prefix of the first nest.
func addNest(t *testing.T, dir, from string) {
	for _, path := range testfiles.Glob(t, from, "*") {
		testfiles.Write(t, filepath.Join(dir, "1_"+filepath.Base(path)), readText(t, path))
	}
}

func TestANestIsOpenAndKeptApartFromItsParent(t *testing.T) {
	const oneWay = "&namagrif ln_agrif_2way = F /"
	for name, c := range map[string]struct{ nestGroups, pattern, want, named string }{
		"two ways":            {want: "uuu", named: "two-way AGRIF nest 1_"},
		"only the parent's":   {pattern: "FULL*", want: "uuu", named: "two-way AGRIF nest 1_"},
		"one way":             {nestGroups: oneWay + "\n&namtra_dmp ln_tradmp = T /", want: "ppp"},
		"one way, only child": {nestGroups: oneWay, pattern: "1_*.nc", want: "uuu", named: "the AGRIF nest 1_"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, nest := copyStreamOf(t, closedRun), testfiles.CopyRun(t, gyreWithLeak)
			putFirst(t, nest, c.nestGroups)
			addNest(t, dir, nest)
			check := wantVerdicts(t, c.want, c.named, "", filepath.Join(dir, c.pattern))
			if isNamed := len(check.NotChecked) == 1; isNamed == (c.pattern == "1_*.nc") {
				t.Errorf("not checked: %q", check.NotChecked)
			}
		})
	}
}

func TestANestHasItsOwnMeshAndTimeStep(t *testing.T) {
	dir, nest := copyStreamOf(t, closedRun), copyStreamOf(t, gyreWithLeak)
	addNest(t, dir, nest)
	alone, together := audittest.Run(t, "", nest).Records, audittest.Run(t, "from: 3d", dir).Records
	for n, record := range alone {
		for _, key := range []string{audit.KeyHeat, audit.KeyStep} {
			if got, want := together[n].Values[key], record.Values[key]; got != want {
				t.Errorf("%s of record %d is %v, want %v", key, n, got, want)
			}
		}
	}
	must(t, os.Remove(filepath.Join(dir, "1_"+meshName)))
	wantSkipped(t, audittest.Inspect(t, "", dir), "1_GYRE", "its nest has no mesh")
}

func TestANumberBeforeANameDoesNotMakeANest(t *testing.T) {
	dir := copyStreamOf(t, gyreWithLeak)
	stream := testfiles.Glob(t, dir, "*budget_T.nc")[0]
	must(t, os.Rename(stream, filepath.Join(dir, "1_"+filepath.Base(stream))))
	testfiles.Write(t, filepath.Join(dir, "AGRIF_FixedGrids.in"), "0\n")
	wantVerdicts(t, "fpp", "", "", dir)
}

func TestAnExperimentMayStartWithANumber(t *testing.T) {
	for experiment, mesh := range map[string]string{"1_leak_": meshName, "5_km_": "5_km_" + meshName} {
		dir := copyStreamOf(t, gyreWithLeak)
		stream, name := streamOf(t, dir)
		stream.Set("name", experiment+name).Save(t, filepath.Join(dir, experiment+name))
		must(t, os.Rename(filepath.Join(dir, meshName), filepath.Join(dir, mesh)))
		wantVerdicts(t, "fpp", "", "", dir)
	}
}

func TestTheInputOfANestThatDidNotRunOpensNothing(t *testing.T) {
	dir := copyStreamOf(t, closedRun)
	climatology().Drop("vosaline").Save(t, filepath.Join(dir, "2_domain_cfg.nc"))
	wantVerdicts(t, "ppp", "", "", dir)
}

func TestANestsFileIsKnownWithoutItsPrefix(t *testing.T) {
	dir := copyStreamOf(t, gyreWithLeak)
	testfiles.Edit(t, dir, "*budget_T.nc", func(f *file) { f.Set("name", "1_GYRE_3d_00010101_00010112_budget_T") })
	wantVerdicts(t, "uuu", "an AGRIF nest wrote", "", dir)
}

func TestLevelsThatMoveNeedAStoredThickness(t *testing.T) {
	dir := copyStreamOf(t, gyreWithLeak)
	putFirst(t, dir, "&nam_vvl ln_vvl_ztilde = T /")
	wantVerdicts(t, "fpp", "", "", dir)
	testfiles.Edit(t, dir, "*budget_T.nc", func(f *file) { f.Drop("e3t") })
	wantVerdicts(t, "uup", "ln_vvl_ztilde", "", dir)
}

func TestLegsThatDifferInTheirStepAreNotNumbered(t *testing.T) {
	first, second := copyStreamOf(t, gyreWithLeak), testfiles.CopyRun(t, gyreWithLeak, "namelist_cfg")
	putFirst(t, first, "&namrun nn_it000 = 1, nn_date0 = 10101 /")
	if step := audittest.Run(t, "", first, second).Records[0].Values[audit.KeyStep]; step != 18 {
		t.Errorf("the first step is %v, want 18", step)
	}
	putFirst(t, second, "&namdom rn_Dt = 7200 /")
	if step, given := audittest.Run(t, "", first, second).Records[0].Values[audit.KeyStep]; given {
		t.Errorf("the first step is given as %v", step)
	}
}

func TestALegWithNoNamelistDrawsAWarning(t *testing.T) {
	fx := usualFixture()
	fx.splitRecords(map[string][]int{"a/" + outputName: {0, 1}, "b/" + outputName: {2, 3}})
	fx.texts["a/namelist_cfg"] = "&namsbc ln_rnf = F /"
	dir := fx.write(t)
	result := audittest.Run(t, "", dir, filepath.Join(dir, "a"), filepath.Join(dir, "b"))
	audittest.Warned(t, result.Warnings, "no namelist tells the processes of the job in .*/b, so")
}

func TestANestOfItsParentsSizeIsNotComparedWithIt(t *testing.T) {
	dir, nest := copyStreamOf(t, closedRun), copyStreamOf(t, closedRun)
	putFirst(t, nest, "&namagrif ln_agrif_2way = F /")
	testfiles.Edit(t, nest, "*budget_T.nc", func(f *file) {
		f.Set("name", "1_"+f.Attrs.Text("name"))
		f.Var("toce").Map(func(x float64) float64 { return 1.01 * x })
	})
	addNest(t, dir, nest)
	wantVerdicts(t, "ppp", "", "", dir)
}
