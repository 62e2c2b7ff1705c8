package reading_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

type (
	file = testfiles.File
	dims = []store.Dim
)

const (
	meshName   = "mesh_mask.nc"
	outputName = "SEA_1d_20010101_20010104_grid_T.nc"
)

// Cell (i, j, k) = (9, 7, 2), counted from 1, is wet in the usual scene.
const wetI, wetJ, wetK = 8, 6, 1

// A scene is a directory in the making. It starts as a plain run, which a test
// turns into one with a trap.
type scene struct {
	*testfiles.Ocean
	files   map[string]*file
	texts   map[string]string
	storage testfiles.Storage

	want  []testfiles.Integrals
	share float64 // by which contents may miss them
}

func newScene(g domain.Grid, records int) *scene {
	o := testfiles.NewOcean(g, records)
	return &scene{
		Ocean: o, files: map[string]*file{meshName: o.Mesh, outputName: o.Output}, texts: map[string]string{},
		storage: testfiles.Storage{Format: netcdf.CDF5}, want: o.Integrals(),
	}
}

func usualScene() *scene { return newScene(domain.Grid{Nx: 14, Ny: 10, Nz: 6}, 4) }

func (s *scene) flat() dims { return dims{s.Y, s.X} }

// replace puts other files in the place of one.
func (s *scene) replace(name string, with map[string]*file) {
	delete(s.files, name)
	maps.Copy(s.files, with)
}

// settle takes the ocean as it now is for the right answer.
func (s *scene) settle() { s.want = s.Integrals() }

// fixThickness removes e3t, which leaves the thickness at rest.
func (s *scene) fixThickness() {
	s.Output.Var("e3t").Values = slices.Repeat(s.Mesh.Var("e3t_0").Values, s.T.Len)
	s.settle()
	s.Output.Drop("e3t")
}

// makeMeans gives each record bounds: the day that ended at its time.
func (s *scene) makeMeans() {
	bounds := s.Output.Add("time_bnds", dims{s.T, {Name: "bnds", Len: 2}}, 0)
	for n, end := range s.Output.Var("time").Values {
		*bounds.At(n, 0), *bounds.At(n, 1) = end-1, end
	}
	s.Output.Var("time").Set("bounds", "time_bnds").Map(func(t float64) float64 { return t - 0.5 })
}

func (s *scene) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, f := range s.files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		f.SaveAs(t, filepath.Join(dir, name), s.storage)
	}
	for name, text := range s.texts {
		testfiles.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// A trap is a change to the usual scene, and what must come of it: a refusal, or
// else the right contents with just these warnings.
type trap struct {
	name     string
	set      func(s *scene)
	settings string
	warns    []string
	refusal  string
}

func warns(patterns ...string) []string { return patterns }

func spring(t *testing.T, traps []trap) {
	for _, trap := range traps {
		t.Run(trap.name, func(t *testing.T) {
			s := usualScene()
			trap.set(s)
			dir := s.write(t)
			if trap.refusal != "" {
				audittest.Refused(t, trap.refusal, trap.settings, dir)
				return
			}
			r := audittest.Run(t, trap.settings, dir)
			audittest.Holds(t, r.Records, s.want, s.share)
			audittest.Warned(t, r.Warnings, trap.warns...)
		})
	}
}

// Warnings that many scenes expect.
const (
	noMask         = "has no land mask"
	fixedThickness = "no cell thickness that follows the sea level"
)
