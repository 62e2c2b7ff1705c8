package namelist

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"gopkg.in/yaml.v3"

	"github.com/hsbdiag/hsbdiag/domain"
)

const fullSettings = `# a comment
from: budget_T
ranks: 6
threads: 2
rho0: 1026
cp: 3991.5
heat-tol: &tight 1e-9
salt-tol: *tight
volume-tol: 0
budget-start: 0
calendar: 360_day
topology: {cyclic: x, fold: T, halo: yes}
processes:
  runoff: false
variables:
  temperature: votemper
  water: {name: wfo, units: kg/m2/s, positive: out}
`

func TestSettingsAreReadHoweverSaved(t *testing.T) {
	want := Settings{
		From: "budget_T", Ranks: "6", Threads: 2, Rho0: 1026, Cp: 3991.5, Calendar: "360_day",
		HeatTol: new(1e-9), SaltTol: new(1e-9), VolumeTol: new(0.0), BudgetStart: new(0),
		Topology: &Topology{"x", "T", true}, Processes: map[string]bool{"runoff": false},
		Variables: map[string]Mapping{"temperature": {Name: "votemper"}, "water": {"wfo", "kg/m2/s", "out"}},
	}
	for _, text := range []string{
		fullSettings,
		"\ufeff" + fullSettings,
		strings.ReplaceAll(fullSettings, "\n", "\r\n"),
		"---\n" + fullSettings + "---\n",
	} {
		if got, err := ParseSettings([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", text[:20], got, err)
		}
	}
	for _, text := range []string{"", "# nothing\n", "---\n"} {
		if got, err := ParseSettings([]byte(text)); err != nil || !reflect.DeepEqual(got, Settings{}) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestStoredSettingsKeepTheirMeaning(t *testing.T) {
	want := Settings{
		From: "budget_T", Mesh: "/runs/mesh_mask.nc", Format: "json", Output: "result.nc",
		Ranks: "3x2", Threads: 4, Backend: "simd", Sum: "exact", Rho0: 1026, Cp: 3991.5,
		HeatTol: new(1e-6), SaltTol: new(1e-9), VolumeTol: new(1e-3), RTol: new(1e-12),
		Complete: true, Maps: "maps.nc", JUnit: "budget.xml",
		Region: Regions{
			{Name: "nino34", LonLat: &domain.LonLatBox{West: -170, East: -120, South: -5, North: 5}},
			{Name: "arctic", LonLat: &domain.LonLatBox{West: 0, East: 360, South: 66, North: 90}},
			{Name: "box", Index: domain.Box{I0: 19, I1: 22, J0: 7, J1: 10}},
		},
		Regions: "/runs/basins.nc", ReferenceSalinity: 34.8, Figures: "figures",
		Layers: Layers{Ranges: []DepthRange{{Top: 0, Bottom: 700}, {Top: 2000, ToFloor: true}}},
		Annual: true, Base: "1961-1990", Control: "/runs/control", Branch: "0111-01-01", DriftDegree: new(2),
		Latitudes: 5, Ice: true, IceHeatTol: new(1e-4),
		Tracers: Names{"DIC", "DOC"}, Conserved: Names{"Alkalini"}, TracerTol: new(1e-8),
		Sums:   map[string]map[string]float64{"carbon": {"DIC": 1, "DOC": 0.5}},
		Trends: true, OnlyRegions: true, Rim: new(10), Cache: "totals", AllRows: true, Transports: true,
		FreeSurface: "linear", TimeScheme: "leapfrog", TimeStep: 1800, Calendar: "noleap", Sampling: "mean",
		RoundValues: "exact", BudgetStart: new(72), Topology: &Topology{Cyclic: "x", Fold: "T", Halo: true},
		Processes: map[string]bool{"runoff": true, "damping": false},
		Variables: map[string]Mapping{
			"temperature": {Name: "theta"}, "water-flux": {Name: "fw", Units: "kg m-2 s-1", Positive: "in"},
		},
		Terms: map[string]Term{
			"geothermal": {Value: new(0.0864)},
			"other-salt": {Value: new(2.0), Units: "g m-2 s-1"},
			"other-heat": {File: "/runs/heat.nc", Name: "q", Positive: "out", Factor: new(1e-3)},
		},
	}
	if got, err := LoadSettings("testdata/settings-v1.yaml"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

var badSettings = map[string][]string{
	"cp: 4000\nheat_tol: 1":                        {"line 2", `did you mean "heat-tol"?`},
	"density: 1026":                                {"line 1", "choose from", "rho0"},
	"topology:\n  halo: true\n  flod: T":           {"line 3", `did you mean "fold"?`},
	"variables:\n  ssh:\n    name: a\n    unit: m": {"line 4", `did you mean "units"?`},
	"rho0: 1026,5":                                 {"line 1", "1026,5", "a number"},
	`rho0: "1026"`:                                 {"line 1", "no quotes"},
	"cp: 4000\nrho0:\u00a01026":                    {"line 2", "no-break space"},
	"heat-tol: 1.d-6":                              {"line 1", "a number"},
	"threads: 2.5":                                 {"line 1", "whole number"},
	"cp: &x 2.5\nthreads: *x":                      {"line 2", "whole number"},
	"processes: {runoff: .true.}":                  {"line 1", "true or false"},
	"from: [a, b]":                                 {"line 1", "one word"},
	"variables: {ssh: [a]}":                        {"line 1", "key: value"},
	"rho0:1026":                                    {"line 1", "key: value"},
	"topology:\n\tfold: T":                         {"line 2", "spaces"},
	"time-step: 0600":                              {"line 1", "octal"},
	"cp: 4000\nrho0:":                              {"line 2", "no value"},
	"~: 1026":                                      {"line 1", "no key"},
	"rho0: 0":                                      {"line 1", "positive"},
	"rho0: 0.0e3":                                  {"line 1", "positive"},
	"cp: 1e-999":                                   {"line 1", "positive"},
	"heat-tol: &x 0\nrho0: *x":                     {"line 2", "positive"},
	"rho0: .nan":                                   {"rho0 is NaN"},
	"rho0: 1026\nrho0: 1035":                       {"line 2", "already"},
	"variables:\n  ssh: a\n  ssh: b":               {"line 3", "already"},
	"variables:\n  ssh:\n    name: a\n    name: b": {"line 4", "already"},
	"rho0: 1026\n---\ncp: 4000":                    {"line 2", "second"},
	"variables: &x {ssh: *x}":                      {"limit"},
}

func TestBadSettingsSayWhereAndWhatToDo(t *testing.T) {
	for text, parts := range badSettings {
		_, err := ParseSettings([]byte(text))
		expectMention(t, err, parts...)
	}
}

func TestOutsizeSettingsAreRefusedBeforeDecoding(t *testing.T) {
	nestedAliases := "variables:\n  a0: &a0 {name: x}\n"
	for n := range 60 {
		nestedAliases += fmt.Sprintf("  a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", n+1, n)
	}
	for _, text := range []string{
		nestedAliases,
		strings.Repeat("a:\n", maxSettingsSize/3),
		strings.Repeat("#", maxSettingsSize+1),
		strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		_, err := ParseSettings([]byte(text))
		expectMention(t, err, "limit")
	}
	if _, err := ParseSettings([]byte(strings.Repeat("#", maxSettingsSize))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

func TestMeshIsSoughtBesideTheSettingsFirst(t *testing.T) {
	for _, c := range []struct {
		folder, mesh string
		beside       bool
	}{
		{"run", "mesh_0.nc", true},
		{"run", "mesh_*.nc", true},
		{"run[1]", "mesh_0.nc", true},
		{"run", "other.nc", false},
	} {
		dir := filepath.Join(t.TempDir(), c.folder)
		path := filepath.Join(dir, "s.yaml")
		want := c.mesh
		if c.beside {
			want = filepath.Join(dir, c.mesh)
		}
		files := fstest.MapFS{"s.yaml": {Data: []byte("mesh: " + c.mesh)}, "mesh_0.nc": {}}
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		if s, err := LoadSettings(path); err != nil || s.Mesh != want {
			t.Errorf("got %q, %v; want %q", s.Mesh, err, want)
		}
	}
}

func TestSettingsErrorNamesTheFile(t *testing.T) {
	for _, path := range []string{saveNamelist(t, "s.yaml", "rho: 1"), t.TempDir(), "absent.yaml"} {
		_, err := LoadSettings(path)
		expectMention(t, err, path)
	}
}

func FuzzAcceptedSettingsHoldTheDensityThatWasGiven(f *testing.F) {
	f.Add(fullSettings)
	for text := range badSettings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSettings([]byte(text))
		var plain struct{ Rho0 *float64 }
		if err != nil || yaml.Unmarshal([]byte(text), &plain) != nil || plain.Rho0 == nil {
			return
		}
		// Zero would stand for the default.
		if usable := s.Rho0 > 0 && s.Rho0 <= 1e6; !usable || s.Rho0 != *plain.Rho0 {
			t.Fatalf("accepted %g for %g", s.Rho0, *plain.Rho0)
		}
	})
}
