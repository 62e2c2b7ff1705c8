package nemo

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var (
	grid        = domain.Grid{Nx: 12, Ny: 8, Nz: 4}
	surfaceDims = []store.Dim{{Name: "y", Len: grid.Ny}, {Name: "x", Len: grid.Nx}}
	cellDims    = append([]store.Dim{{Name: "z", Len: grid.Nz}}, surfaceDims...)
)

const (
	meshName   = "mesh_mask.nc"
	outputName = "A_1d_grid_T.nc"
)

// A scene is the files of a run, by name, before they are written.
type scene struct {
	files map[string]*testfiles.File
	texts map[string]string
}

// newScene has a mesh_mask of a closed basin, and two daily snapshots.
func newScene() scene {
	o := testfiles.NewOcean(grid, 2)
	return scene{files: map[string]*testfiles.File{meshName: o.Mesh, outputName: o.Output}, texts: map[string]string{}}
}

func (s scene) mesh() *testfiles.File   { return s.files[meshName] }
func (s scene) output() *testfiles.File { return s.files[outputName] }

func (s scene) withText(name, text string) scene {
	s.texts[name] = text
	return s
}

func (s scene) withNamelist(text string) scene { return s.withText("namelist_cfg", text) }

func (s scene) save(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, f := range s.files {
		f.Save(t, filepath.Join(dir, name))
	}
	for name, text := range s.texts {
		testfiles.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

func tryOpen(t *testing.T, dir, settings string, models ...*assemble.Model) (*ocean.Run, error) {
	t.Helper()
	parsed, err := namelist.ParseSettings([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	catalog := assemble.Catalog{Formats: []store.Format{netcdf.Format()}, Models: models}
	options := assemble.Options{Catalog: catalog, Settings: parsed, Comm: mpp.Single{}}
	run, err := assemble.Open(t.Context(), []string{dir}, options)
	if err == nil {
		t.Cleanup(run.Close)
	}
	return run, err
}

func (s scene) open(t *testing.T, settings string) *ocean.Run {
	t.Helper()
	run, err := tryOpen(t, s.save(t), settings, Model(), cf.Model(Model()))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func (s scene) wantRefusal(t *testing.T, settings, phrase string) {
	t.Helper()
	_, err := tryOpen(t, s.save(t), settings, Model(), cf.Model(Model()))
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("the error is %v, want one with %q", err, phrase)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// wantPhrase wants a text to have a phrase. If the phrase is "", it wants no text.
func wantPhrase(t *testing.T, what, text, phrase string) {
	t.Helper()
	if !strings.Contains(text, phrase) || phrase == "" && text != "" {
		t.Errorf("%s: got %q, want %q", what, text, phrase)
	}
}

func wantWarning(t *testing.T, run *ocean.Run, phrase string) {
	t.Helper()
	wantPhrase(t, "warnings", strings.Join(run.Warnings, "\n"), phrase)
}

// choice returns how a decision was made, or "" if there was none.
func choice(choices ocean.Choices, what string) string {
	for _, c := range choices {
		if c.What == what {
			return c.How
		}
	}
	return ""
}

func TestFilesAreNEMOsOnlyIfSomethingShowsIt(t *testing.T) {
	const nothing = "nothing"
	for sign, add := range map[string]func(scene){
		nothing:      func(scene) {},
		"a namelist": func(s scene) { s.withNamelist("&namrun /") },
		"a log":      func(s scene) { s.withText(logName, "") },
		"a mesh":     func(s scene) { s.files[meshName] = newScene().mesh() },
		"a restart":  func(s scene) { s.files["restart.nc"] = restart(24, 20010101, 1) },
		"a label":    func(s scene) { s.output().Var("so").Set("online_operation", "instant") },
	} {
		s := newScene()
		delete(s.files, meshName)
		s.output().Add("areacello", surfaceDims, 1e8)
		add(s)
		_, err := tryOpen(t, s.save(t), "from: 1d", Model())
		unclaimed := err != nil && strings.Contains(err.Error(), "not those of any model")
		if unclaimed != (sign == nothing) {
			t.Errorf("with %s the error is %v", sign, err)
		}
	}
}

func TestAnInputFileOfTheNamelistIsNoSeries(t *testing.T) {
	s := newScene().withNamelist("&namrun /\n&namtsd sn_tem = 'climate', -1, 'votemper' /")
	s.files["climate_y2001.nc"] = s.output().Copy()
	run := s.open(t, "")
	wantEqual(t, "series", len(run.Series), 1)
	wantEqual(t, "reason", run.Skipped[0].How, "the namelist has it as an input")
}

func TestXIOSSnapshotsBesideAMeanThicknessAreWeightedMeans(t *testing.T) {
	for operation, want := range map[string]ocean.Sampling{"instant": ocean.Snapshot, "average": ocean.WeightedMean} {
		s := newScene()
		for name, online := range map[string]string{"thetao": "instant", "so": "instant", "e3t": operation} {
			v := s.output().Var(name).Set("online_operation", online)
			v.Set("interval_operation", "1 d").Set("interval_write", "1 d")
		}
		wantEqual(t, operation, s.open(t, "").Series[0].Sampling, want)
	}
}

func TestIOIPSLTracersAreWeightedIfTheSalinityShowsIt(t *testing.T) {
	for _, c := range []struct {
		thicknessName string
		factor        float64
		weighted      bool
	}{{"vovvle3t", 20, true}, {"vovvle3t", 1, false}, {"e3t", 20, true}, {"e3t", 1, false}} {
		s := newScene()
		s.output().Var("so").Map(func(x float64) float64 { return x * c.factor })
		s.output().Var("e3t").Map(func(float64) float64 { return 20 })
		for _, name := range []string{"thetao", "so", "e3t"} {
			s.output().Var(name).Set("online_operation", "inst(x)").Set("interval_write", 86400)
		}
		s.output().Rename("e3t", c.thicknessName)
		if got := s.open(t, "").Series[0].States[1].Weighted; got != c.weighted {
			t.Errorf("%+v: weighted is %v", c, got)
		}
	}
}

func TestASaltFluxInKilogramsIsBelievedOnlyUnderSomeNames(t *testing.T) {
	s := newScene()
	dims := append([]store.Dim{s.output().Var("time").Dims[0]}, surfaceDims...)
	s.output().Add("sfx", dims, 1).Set("units", "kg/m2/s")
	s.wantRefusal(t, "", "but NEMO writes it in grams")
	s.open(t, "variables: {salt-flux: {units: g m-2 s-1}}")
	s.output().Rename("sfx", "sfdsi")
	s.open(t, "")
}
