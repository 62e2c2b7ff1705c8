package audit_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// The helpers here serve the tests of sea ice, open boundaries, passive tracers and trends.

func further(run string) string { return testfiles.Path("further/" + run) }

func copyFurther(t *testing.T, run string, patterns ...string) string {
	return testfiles.CopyRun(t, "further/"+run, patterns...)
}

func settingsOf(t *testing.T, text string) namelist.Settings {
	t.Helper()
	s, err := namelist.ParseSettings([]byte(text))
	must(t, err)
	return s
}

func checkWith(t *testing.T, settings, path string) *audit.Check {
	t.Helper()
	return checkRun(t, path, settingsOf(t, settings))
}

func expectText(t *testing.T, got string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(got, mention) {
			t.Errorf("%q is not in: %s", mention, got)
		}
	}
}

// replaceIn edits a text file of a run.
func replaceIn(t *testing.T, dir, name, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	expectText(t, string(text), old)
	testfiles.Write(t, filepath.Join(dir, name), strings.Replace(string(text), old, replacement, 1))
}

// cutIntoTiles replaces some files of a run by those of three ranks.
func cutIntoTiles(t *testing.T, dir, pattern string) {
	t.Helper()
	boxes := []domain.Box{{I1: 7, J1: 16}, {I0: 7, I1: 24, J1: 12}, {I0: 7, I1: 24, J0: 12, J1: 16}}
	for _, path := range testfiles.Glob(t, dir, pattern) {
		stem := strings.TrimSuffix(filepath.Base(path), ".nc")
		for name, tile := range testfiles.Load(t, path).Tiles(stem, domain.Grid{Nx: 24, Ny: 16}, 1, boxes) {
			tile.Save(t, filepath.Join(dir, name))
		}
		must(t, os.Remove(path))
	}
}

// An expectedBudget is one row of the budgets that NumPy has worked out for a run.
type expectedBudget struct {
	method, system, quantity string
	fromStep, toStep         int
	// The contents are in J, g, kg or mol. The rates are for each square metre, or for a tracer in mol s-1.
	area, content, change, residual float64
}

func expectedBudgets(t *testing.T, dir string) (rows []expectedBudget) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "expected.csv"))
	must(t, err)
	lines, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	must(t, err)
	for _, line := range lines[1:] {
		number := func(at int) float64 {
			x, err := strconv.ParseFloat(line[at], 64)
			must(t, err)
			return x
		}
		rows = append(rows, expectedBudget{
			method: line[0], system: line[1], quantity: line[2], fromStep: int(number(3)), toStep: int(number(4)),
			area: number(5), content: number(7), change: number(8), residual: number(10),
		})
	}
	return rows
}

// name returns that of the row's quantity, and the factor that turns its rates into those of a verdict.
func (row expectedBudget) name() (name string, factor float64) {
	switch {
	case row.quantity == "tracer":
		return row.system, 1 / row.area
	case row.system == "ice":
		return "ice_" + row.quantity, 1
	case row.system == "ocean+ice":
		return "total_" + row.quantity, 1
	case row.quantity == "mass":
		return "volume", 1000 * hsb.Year / audittest.Rho0
	}
	return row.quantity, 1
}

// roundOff is what two sound ways of summing may differ by, in the units of the rows.
var roundOff = map[string]float64{"heat": 2e-10, "salt": 1e-13, "mass": 1e-15, "tracer": 1e-4}

// expectBudgets compares a run with the rows of some methods, and returns how many it has compared.
func expectBudgets(t *testing.T, settings, dir string, methods ...string) (compared int) {
	t.Helper()
	check, result := checkWith(t, settings, dir), audittest.Run(t, settings, dir)
	for _, row := range expectedBudgets(t, dir) {
		name, factor := row.name()
		isRestart := strings.HasPrefix(row.method, "restarts")
		for _, series := range check.Series {
			at := slices.IndexFunc(series.Intervals, func(j *audit.Judgement) bool {
				return j.Quantity == name && j.StartStep != nil &&
					*j.StartStep == row.fromStep && *j.EndStep == row.toStep
			})
			if at < 0 || !slices.Contains(methods, row.method) || isRestart != (series.Name == "restart") {
				continue
			}
			compared++
			j, allowed := series.Intervals[at], roundOff[row.quantity]*factor
			if math.Abs(j.Change-row.change*factor) > allowed || math.Abs(j.Residual-row.residual*factor) > allowed {
				t.Errorf("%+v: got the change %.17g and the residual %g", row, j.Change/factor, j.Residual/factor)
			}
			// NumPy's mass of the ocean is only that of the sea level.
			if row.system != "interior" && (row.quantity != "mass" || row.system == "ice") {
				expectContent(t, result, series.Name, row)
			}
		}
	}
	return compared
}

func expectContent(t *testing.T, result *audit.Result, source string, row expectedBudget) {
	t.Helper()
	name, _ := row.name()
	at := slices.IndexFunc(result.Records, func(r audit.Record) bool {
		return r.Source == source && r.Values[audit.KeyStep] == float64(row.toStep)
	})
	got := result.Records[at].Values[result.Columns().Of(name, audit.KindContent).Key]
	if row.quantity == "salt" {
		got *= 1000
	}
	if !testfiles.Near(got, row.content, 2e-15) {
		t.Errorf("%+v: got the content %.17g", row, got)
	}
}

// furtherCases are runs with the settings that ask for all that they have.
var furtherCases = map[string]string{
	"ice_budget": "ice: true\nregion: {north: {i: [1, 24], j: [9, 16]}}\nlayers: [0, 50]",
	"ice_stock":  "ice: true",
	"bdy_triad":  "time-scheme: rk3\nregion: {west: {i: [1, 12], j: [3, 16]}}",
	"bdy_iso":    "time-scheme: rk3\ntrends: true\nlayers: [0, 50]",
	"top_dye":    "tracers: all\nconserved: PATCH\nsums: {both: {PATCH: 2, UNIF: 0.5}}\nlayers: levels",
}

func TestFurtherBudgetsHaveTheSameBitsOnAnyRanks(t *testing.T) {
	for run, settings := range furtherCases {
		t.Run(run, func(t *testing.T) {
			want := sameOnAnyRanks(t, settings, allResults(t, further(run)))
			if strings.HasPrefix(want, "error") {
				t.Fatal(want)
			}
			for _, layout := range []string{"ranks: 3x2", "backend: go"} {
				if got := onRanks(t, 1, settings+"\n"+layout, allResults(t, further(run)))[0]; got != want {
					t.Errorf("with %s the results differ from byte %d", layout, commonPrefixLength(got, want))
				}
			}
		})
	}
}

func TestFurtherBudgetsHaveTheSameBitsOnAGPU(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		for _, run := range []string{"ice_stock", "bdy_iso", "top_dye"} {
			expectSameOnGPU(t, strings.Replace(furtherCases[run], "layers: levels", "", 1), further(run))
		}
	})
}

func TestFurtherBudgetsHaveTheSameBitsFromTheCache(t *testing.T) {
	for run, settings := range furtherCases {
		r := newCachedRun(t, further(run))
		r.settings = settings
		r.compare()
		if _, cached, full := r.compare(); cached > full/4 {
			t.Errorf("%s: %d of %d bytes are read again", run, cached, full)
		}
	}
}

func TestAskingForMoreChangesNoOtherNumber(t *testing.T) {
	for run, settings := range map[string]string{"ice_budget": "ice: true", "top_dye": "conserved: all"} {
		plain, more := audittest.Run(t, "", further(run)).Records, audittest.Run(t, settings, further(run)).Records
		for _, record := range more {
			maps.DeleteFunc(record.Values, func(key string, _ float64) bool {
				hasKey := func(c audit.Column) bool { return c.Key == key }
				return !slices.ContainsFunc(new(audit.Result).Columns(), hasKey)
			})
		}
		for n := range min(len(more), len(plain)) {
			plain[n].IntervalStart = cmp.Or(plain[n].IntervalStart, more[n].IntervalStart)
		}
		audittest.Same(t, more, plain)
	}
}

func TestWhatIsNotCheckedIsNamedWithItsFlag(t *testing.T) {
	for _, c := range []struct{ run, settings, inCheck, inComparison string }{
		{"ice_budget", "", "the sea ice (nn_ice); --ice checks it", "--ice"},
		{"top_dye", "", "tracers (PATCH, FLUX, UNIF, Age); --conserved", "(PATCH, FLUX, UNIF, Age); --tracers all"},
		{"top_dye", "conserved: [PATCH]\ntracers: FLUX", "tracers (FLUX, UNIF, Age); --conserved", "(UNIF, Age)"},
		{"ice_stock", "ice: true", "total_mass before 0001-11-25", ""},
	} {
		expectText(t, fmt.Sprint(checkWith(t, c.settings, further(c.run)).NotChecked), c.inCheck)
		side := sideOf(t, further(c.run), c.settings)
		comparison, err := audit.Compare(t.Context(), side, side, namelist.Settings{})
		must(t, err)
		expectText(t, fmt.Sprint(comparison.NotChecked), c.inComparison)
		if !comparison.Same {
			t.Errorf("%s differs from itself", c.run)
		}
	}
	withoutNamelists := copyFurther(t, "ice_budget", "*.nc")
	expectText(t, fmt.Sprint(checkWith(t, "", withoutNamelists).NotChecked), "the sea ice (ICE_")
}

// These are the whole runs, with all their files and no settings but the flags.
func TestTheFurtherRunsOfTheCorpus(t *testing.T) {
	root := filepath.Join(testfiles.Corpus(t), "nemo-ice-bdy-top")
	const ice, dyes = "ice: true", "conserved: PATCH,UNIF"
	for _, c := range []struct {
		run, settings, verdicts, mention string
		method                           string
	}{
		{"ice_budget", ice, "ppppppppp", "", "snapshots"},
		{"ice_stock", ice, "ppppppppp", "", "restarts"},
		{"ice_embedded", ice, "ppppppppp", "", "snapshots"},
		{"ice_long", ice, "uuuppuupu", "emp_ice", "restarts+stock"},
		{"ice_nobudget", ice, "uuuppuupu", "hflx_fwb_cea", "restarts+stock"},
		{"bdy_triad", "", "ppp", "", "snapshots+transports"},
		{"bdy_iso", "", "uup", "udiff_heattr is fill", "snapshots+transports"},
		{"top_dye", dyes, "pppfp", "gained 2.2e-05 of itself", "snapshots"},
		{"top_dye_norad", dyes, "uuupp", "frc_v", "restarts"},
	} {
		t.Run(c.run, func(t *testing.T) {
			dir := filepath.Join(root, c.run)
			expectVerdicts(t, checkWith(t, c.settings, dir), c.verdicts, c.mention)
			if expectBudgets(t, c.settings, dir, c.method) == 0 {
				t.Error("no budget was compared")
			}
		})
	}
	expectLeaks(t, locateLeaks(t, filepath.Join(root, "bdy_triad"), namelist.Settings{}), hsb.Pass, "", "")
	steps := locateLeaks(t, filepath.Join(root, "bdy_trend_steps"), namelist.Settings{})
	if len(steps.Processes) != 2 || steps.Processes[0].Passed != 220 || steps.Processes[1].Passed != 220 {
		t.Errorf("the plain trends of vertical mixing give %+v", steps.Processes)
	}
}

func TestWhatTheFilesLeaveOutOfAFurtherBudgetIsNamed(t *testing.T) {
	firstTwo := func(f *testfiles.File) { *f = *f.Slice("time_counter", 0, 2) }
	for mention, c := range map[string]struct {
		run, settings string
		edit          func(dir string)
	}{
		"total_mass after 0001-04-25": {"ice_budget", "ice: true\ntime-scheme: rk3", func(dir string) {
			testfiles.Remove(t, dir, "*restart_ice.nc")
			testfiles.Edit(t, dir, "*budget_ice.nc", firstTwo)
		}},
		"ICE_00000240_restart_ice.nc, as the ocean has no restart": {"ice_budget", "ice: true", func(dir string) {
			testfiles.Remove(t, dir, "*240_restart.nc")
		}},
		"120_restart_trc.nc, as the ocean has no restart": {"top_dye", "conserved: UNIF", func(dir string) {
			testfiles.Remove(t, dir, "*120_restart.nc")
		}},
		"the melt ponds in the restarts": {"ice_stock", "ice: true", func(string) {}},
	} {
		dir := copyFurther(t, c.run)
		c.edit(dir)
		expectText(t, fmt.Sprint(checkWith(t, c.settings, dir).NotChecked), mention)
	}
}
