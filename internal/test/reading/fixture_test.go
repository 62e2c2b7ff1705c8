package reading_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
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
	outputStem = "SEA_1d_20010101_20010104_grid_T"
	outputName = outputStem + ".nc"
)

// This cell is wet in the usual fixture. Messages count from 1, so they call it i=9, j=7, k=2.
const wetI, wetJ, wetK = 8, 6, 1

// Many cases expect these warnings.
const (
	noMask           = "has no land mask"
	defaultConstants = "defaults are used"
	fixedThickness   = "no cell thickness that follows the sea level"
)

// A fixture is the files of a run, held in memory until they are written, and the contents that an
// audit must find in them. It starts as a plain mesh and one file of output, which a test then changes.
type fixture struct {
	*testfiles.Ocean
	files   map[string]*file  // the NetCDF files, by path
	texts   map[string]string // the text files, by path
	storage testfiles.Storage

	want      []testfiles.Integrals // the contents of each record
	tolerance float64               // the relative error that the contents may have
}

func newFixture(g domain.Grid, records int) *fixture {
	ocean := testfiles.NewOcean(g, records)
	return &fixture{
		Ocean:   ocean,
		files:   map[string]*file{meshName: ocean.Mesh, outputName: ocean.Output},
		texts:   map[string]string{},
		storage: testfiles.Storage{Format: netcdf.CDF5},
		want:    ocean.Integrals(),
	}
}

func usualFixture() *fixture { return newFixture(domain.Grid{Nx: 14, Ny: 10, Nz: 6}, 4) }

// planeDims returns the dimensions of a 2-D field that does not change in time.
func (fx *fixture) planeDims() dims { return dims{fx.Y, fx.X} }

// fluxDims returns the dimensions of a 2-D field that has a value for each record.
func (fx *fixture) fluxDims() dims { return dims{fx.T, fx.Y, fx.X} }

// wetCell returns the value that a variable of the output has in the wet cell. Records count from 0.
func (fx *fixture) wetCell(name string, record int) *float64 {
	return fx.Output.Var(name).At(record, wetK, wetJ, wetI)
}

// replace puts other files in the place of one.
func (fx *fixture) replace(name string, with map[string]*file) {
	delete(fx.files, name)
	maps.Copy(fx.files, with)
}

// splitRecords replaces the output with several files, each of which has the records that are listed for it.
func (fx *fixture) splitRecords(records map[string][]int) {
	delete(fx.files, outputName)
	for name, indices := range records {
		fx.files[name] = fx.Output.Take("time", indices...)
	}
}

// recomputeWant takes the present values of the ocean as the right answer.
func (fx *fixture) recomputeWant() { fx.want = fx.Integrals() }

// useRestThickness gives every record the thickness at rest.
func (fx *fixture) useRestThickness() {
	fx.Output.Var("e3t").Values = slices.Repeat(fx.Mesh.Var("e3t_0").Values, fx.T.Len)
	fx.recomputeWant()
}

// dropThickness removes e3t from the output, so that the thickness at rest gives the right answer.
func (fx *fixture) dropThickness() {
	fx.useRestThickness()
	fx.Output.Drop("e3t")
}

// dropMesh replaces the mesh with a file that has only the areas of the cells.
func (fx *fixture) dropMesh() {
	areas := testfiles.New()
	area := areas.Add("areacello", fx.planeDims(), fx.Mesh.Var("e1t").Values...).Set("units", "m2")
	for n, e2t := range fx.Mesh.Var("e2t").Values {
		area.Values[n] *= e2t
	}
	fx.replace(meshName, map[string]*file{"areacello.nc": areas})
}

// makeMeans turns each record into the mean of the day that ended at its time.
func (fx *fixture) makeMeans() {
	bounds := fx.Output.Add("time_bnds", dims{fx.T, {Name: "bnds", Len: 2}}, 0)
	for n, end := range fx.Output.Var("time").Values {
		*bounds.At(n, 0) = end - 1
		*bounds.At(n, 1) = end
	}
	fx.Output.Var("time").Set("bounds", "time_bnds").Map(func(t float64) float64 { return t - 0.5 })
}

// write saves the files in a new temporary directory.
func (fx *fixture) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, f := range fx.files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		f.SaveAs(t, path, fx.storage)
	}
	for name, text := range fx.texts {
		testfiles.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// writeAlone saves one file as product.nc in a new temporary directory.
func writeAlone(t *testing.T, f *file) (dir string) {
	alone := &fixture{files: map[string]*file{"product.nc": f}}
	return alone.write(t)
}

// A change makes a fixture awkward in some way.
type change = func(fx *fixture)

// inOrder returns a change that makes several changes, one after the other.
func inOrder(changes ...change) change {
	return func(fx *fixture) {
		for _, next := range changes {
			next(fx)
		}
	}
}

// These changes are the fixture's methods of the same names.
var (
	recomputeWant = (*fixture).recomputeWant
	dropThickness = (*fixture).dropThickness
	dropMesh      = (*fixture).dropMesh
	makeMeans     = (*fixture).makeMeans
)

func noChange(*fixture) {}

func dropFile(name string) change {
	return func(fx *fixture) { delete(fx.files, name) }
}

func addText(name, text string) change {
	return func(fx *fixture) { fx.texts[name] = text }
}

// setAttr sets an attribute of one of the output's variables.
func setAttr(variable, attr string, value ...any) change {
	return func(fx *fixture) { fx.Output.Var(variable).Set(attr, value...) }
}

// setWetCell sets the value that a variable of the output has in the wet cell. Records count from 0.
func setWetCell(name string, record int, value float64) change {
	return func(fx *fixture) { *fx.wetCell(name, record) = value }
}

// A readingCase is a change to the usual fixture, and what must come of it. If it has a refusal, the
// audit must fail with an error like that. If not, the audit must give the right contents, with
// these warnings and no others.
type readingCase struct {
	name     string
	change   change
	settings string   // in YAML
	warnings []string // regular expressions
	refusal  string   // a regular expression
}

func runCases(t *testing.T, cases []readingCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			fx := usualFixture()
			c.change(fx)
			dir := fx.write(t)
			if c.refusal != "" {
				audittest.Refused(t, c.refusal, c.settings, dir)
				return
			}
			result := audittest.Run(t, c.settings, dir)
			audittest.Holds(t, result.Records, fx.want, fx.tolerance)
			audittest.Warned(t, result.Warnings, c.warnings...)
		})
	}
}

const rk3 = "time-scheme: rk3\n"

func checkAndRun(t *testing.T, settings, dir string) (*audit.Check, *audit.Result, error) {
	t.Helper()
	a, err := audittest.Open(t, settings, dir)
	if err != nil {
		return nil, nil, err
	}
	defer a.Close()
	check, err := a.Check(t.Context())
	if err != nil {
		return nil, nil, err
	}
	result, err := a.Run(t.Context())
	return check, result, err
}

func checkOf(t *testing.T, settings string, paths ...string) *audit.Check {
	t.Helper()
	a, err := audittest.Open(t, settings, paths...)
	must(t, err)
	c, err := a.Check(t.Context())
	must(t, err)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
