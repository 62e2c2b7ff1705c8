package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// withFurtherRuns prepares a line of sh, with the folder of the runs with ice, open edges and tracers as $RUNS.
func withFurtherRuns(dir, line string) *exec.Cmd {
	command := shell(dir, line)
	command.Env = append(command.Env, "RUNS="+testfiles.Path("further"))
	return command
}

func expectMentions(t *testing.T, what, text string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(text, mention) {
			t.Errorf("%s does not have %q", what, mention)
		}
	}
}

func TestFurtherResultsAreSavedWhole(t *testing.T) {
	for key, run := range map[string]string{
		"ice_heat_J":             "--ice --layers 0,50 $RUNS/ice_budget",
		"PATCH_mol":              "--tracers all --conserved PATCH $RUNS/top_dye",
		"heat_by_advection_W_m2": "--trends $RUNS/bdy_iso",
	} {
		dir := t.TempDir()
		for _, file := range []string{"a.json", "a.csv", "a.nc"} {
			expectExit(t, withFurtherRuns(dir, "hsbdiag run -o "+file+" "+run), 0, "")
			expectMentions(t, file, readText(t, filepath.Join(dir, file)), key)
		}
		expectExit(t, shell(dir, "hsbdiag compare a.json a.nc"), 0, "")
		expectExit(t, withFurtherRuns(dir, "hsbdiag compare "+run+" a.nc"), 0, "")
		expectExit(t, shell(dir, "hsbdiag report a.nc -o a.html"), 0, "")
	}
}

func TestCompareSeesTheIceAndTheTracersOnlyWhenAsked(t *testing.T) {
	for _, c := range []struct{ run, files, variable, flags, quantity string }{
		{"ice_stock", "*240_restart_ice.nc", "e_i_l01", "--ice", "ice_heat"},
		{"top_dye_norad", "*120_restart_trc.nc", "TRBPATCH", "--tracers all", "PATCH"},
	} {
		dir := testfiles.CopyRun(t, "further/"+c.run)
		testfiles.Edit(t, dir, c.files, func(f *testfiles.File) {
			f.Var(c.variable).Map(func(x float64) float64 { return x * (1 + 1e-12) })
		})
		line := "hsbdiag compare . $RUNS/" + c.run + " "
		expectMentions(t, line, expectExit(t, withFurtherRuns(dir, line), 0, ""), "not checked", c.flags)
		expectMentions(t, line, expectExit(t, withFurtherRuns(dir, line+c.flags), 1, ""), c.quantity)
		line = "hsbdiag run . -o a.json >/dev/null && hsbdiag compare a.json a.json"
		expectMentions(t, line, expectExit(t, shell(dir, line), 0, ""), c.flags)
	}
}

func TestEveryFormOfAVerdictHasTheFurtherBudgets(t *testing.T) {
	for _, c := range []struct {
		run      string
		code     int
		mentions []string
	}{
		{"$RUNS/ice_budget", 0, []string{"the sea ice (nn_ice); --ice checks it"}},
		{"$RUNS/ice_budget --ice", 0, []string{"ice_heat", "total_mass"}},
		{"$RUNS/top_dye --conserved PATCH", 1, []string{"PATCH", "ln_trcrad", "(FLUX, UNIF, Age); --conserved"}},
		{"$RUNS/bdy_triad", 0, []string{"the 84 columns of the rim"}},
		{"$RUN --region near=-180,180,25,90", 1, []string{"near"}},
	} {
		dir := t.TempDir()
		text := expectExit(t, withFurtherRuns(dir, "hsbdiag check --junit a.xml "+c.run), c.code, "")
		expectMentions(t, c.run, strings.Join(strings.Fields(text), " "), c.mentions...)
		expectMentions(t, "the JUnit of "+c.run, readText(t, filepath.Join(dir, "a.xml")), c.mentions...)
		expectExit(t, withFurtherRuns(dir, "hsbdiag report -o a.html "+c.run), 0, "")
		expectMentions(t, "the report of "+c.run, readText(t, filepath.Join(dir, "a.html")), c.mentions...)
	}
}

func TestXIOSAsksForWhatTheFurtherBudgetsNeed(t *testing.T) {
	instant := func(id string) string { return `"` + id + `" operation="instant"` }
	mean := func(id string) string { return `"` + id + `" operation="average"` }
	for run, mentions := range map[string][]string{
		"ice_stock":        {instant("icehc"), instant("icevlid"), mean("qt_atm_oi"), instant("ibgfrctemtop")},
		"top_dye":          {instant("PATCH"), instant("Age"), "ln_trcrad"},
		"bdy_iso":          {mean("uocetr_eff"), mean("vdiff_salttr"), "ln_traldf_triad", "bdy_mesh.nc"},
		"bdy_iso --trends": {mean("ttrd_zdf_e3t"), "ln_tra_trd"},
	} {
		expectMentions(t, run, expectExit(t, withFurtherRuns(".", "hsbdiag xios $RUNS/"+run), 0, ""), mentions...)
	}
}
