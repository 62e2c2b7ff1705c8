package assemble

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// The tests of this package use a made-up model, called the pond. All its cells are wet.

// The pond's constants are powers of two, so that dividing by them is exact.
const (
	pondRho0 = 1024 // [kg m-3]
	pondCp   = 4096 // [J kg-1 K-1]
)

// minimalPond has only what a model must have, and one row.
func minimalPond() *Model {
	return &Model{
		Detect:    func(*Input) bool { return true },
		Names:     []Row{{Role: ocean.Temperature, TracerOf: ocean.Heat, HasLevels: true, Names: []string{"warmth"}}},
		Constants: hsb.Constants{Rho0: pondRho0, Cp: pondCp},
		Advice:    ocean.PlainAdvice(),
		Mesh:      func(in *Input, sample *SeriesSample) (*ocean.Mesh, error) { return pondMesh(in, sample, 10) },
	}
}

// pond has a row of every kind.
func pond() *Model {
	heatUnits := field.NewUnitTable("W m-2", map[float64]string{1: "w/m2", 0.125: "eighths"})
	heat := func(row Row, name string) Row {
		row.Names, row.TermOf = []string{name}, ocean.Heat
		row.Units, row.Constants = heatUnits, ocean.DensityAndHeatCapacity
		return row
	}
	m := minimalPond()
	m.Names = []Row{
		{
			Role: ocean.Temperature, TracerOf: ocean.Heat, HasLevels: true,
			Names: []string{"warmth", "old_warmth"}, StandardNames: []string{"pond_warmth"},
		},
		{Role: ocean.Salinity, TracerOf: ocean.Salt, HasLevels: true, Names: []string{"brine"}},
		{Role: Thickness, HasLevels: true, Units: field.LengthUnits, Names: []string{"height"}},
		{Role: CellVolume, HasLevels: true, Units: field.VolumeUnits, Names: []string{"bulk"}},
		{Role: SSH, Units: field.LengthUnits, Names: []string{"surface"}},
		heat(Row{Role: "heat-flux", AtSurface: true, SeldomZero: true}, "heating"),
		heat(Row{Role: "sun", AtSurface: true, PartOf: "heat-flux"}, "sunshine"),
		heat(Row{Role: "air", AtSurface: true, PartOf: "heat-flux"}, "breeze"),
		heat(Row{Role: "spring-heat", Process: "spring", MayBeSteady: true}, "spring"),
		heat(Row{Role: "dilution", OnlyLinear: true}, "diluting"),
		heat(Row{Role: "east-heat", Place: ocean.East}, "eastward"),
		heat(Row{Role: "north-heat", Place: ocean.North}, "northward"),
		{
			Role: "water-flux", TermOf: ocean.Volume, AtSurface: true, Constants: ocean.Density,
			Names: []string{"rain", "drying", "exchange"},
			Units: field.NewUnitTable("kg m-2 s-1", map[float64]string{1: "kg/m2/s"}),
		},
	}
	m.Conventions = map[string]Convention{"drying": {Sign: Outward}, "exchange": {Sign: EitherWay}}
	m.Processes = []Process{{Name: "spring"}, {Name: "stream", Opens: []string{ocean.Salt}, Lateral: true}}
	m.Files = FileRules{Mesh: regexp.MustCompile(`^basin`), Dump: regexp.MustCompile(`^crash`)}
	m.Headers = HeaderRules{Lists: []string{"step"}, SameInAllTiles: []string{"step"}, Place: placePondTile}
	return m
}

// pondMesh gives every level the same thickness [m]. With 0, the mesh has no thickness.
func pondMesh(in *Input, sample *SeriesSample, thickness float64) (*ocean.Mesh, error) {
	if sample == nil {
		return nil, nil
	}
	d, err := NewMeshDraft(in, []*Dataset{sample.Set}, sample)
	if err != nil {
		return nil, err
	}
	d.Name = "the pond"
	if err := d.SetGrid(pondGrid); err != nil {
		return nil, err
	}
	d.Area = domain.NewField(d.Grid.Surface(), 100.0)
	d.Wet = domain.MaskWhere(d.Grid, func(_, _, _ int) bool { return true })
	if thickness > 0 {
		d.Rest = ocean.Thickness{Profile: slices.Repeat([]float64{thickness}, d.Nz)}
		d.RestName = "even levels"
	}
	return d.Finish()
}

// placePondTile reads the attribute "tile", which holds the rank, the number of ranks and the first column.
func placePondTile(h *Header, file *store.Dataset) error {
	tile := file.Attrs["tile"].Numbers
	if tile == nil {
		return nil
	}
	h.Rank = Rank{Tiled: true, Number: int(tile[0]), Total: int(tile[1])}
	for _, v := range h.Vars {
		owned := domain.Box{I0: int(tile[2]), I1: int(tile[2]) + v.Grid.Nx, J1: v.Grid.Ny}
		if err := v.Place(pondGrid.Nx, pondGrid.Ny, owned.I0, 0, owned); err != nil {
			return err
		}
	}
	return nil
}

var (
	pondGrid    = domain.Grid{Nx: 4, Ny: 3, Nz: 2}
	pondSurface = []store.Dim{{Name: "y", Len: pondGrid.Ny}, {Name: "x", Len: pondGrid.Nx}}
)

// pondFile has some variables at the ends of some days, and every value is 5. The variables of the state are
// snapshots, and the fluxes are means over the day.
func pondFile(variables string, days ...float64) *testfiles.File {
	time := []store.Dim{{Name: "time", Len: len(days)}}
	var bounds []float64
	for _, day := range days {
		bounds = append(bounds, day-1, day)
	}
	f := testfiles.New()
	f.Add("time", time, days...).Set("units", "days since 2001-01-01").Set("calendar", "noleap").Set("bounds", "ends")
	f.Add("ends", append(time, store.Dim{Name: "two", Len: 2}), bounds...)
	for _, name := range strings.Fields(variables) {
		dims, method := time, "time: mean"
		switch name {
		case "warmth", "old_warmth", "brine", "height", "bulk", "dye":
			dims = append(dims, store.Dim{Name: "z", Len: pondGrid.Nz})
			method = "time: point"
		case "surface":
			method = "time: point"
		}
		f.Add(name, slices.Concat(dims, pondSurface), 5).Set("cell_methods", method)
	}
	return f
}

// A folder is some files, by name.
type folder map[string]*testfiles.File

// oneFile has both tracers and some further variables, on two days.
func oneFile(further string) folder {
	return folder{"p_1d.nc": pondFile("warmth brine "+further, 1, 2)}
}

func (f folder) save(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, file := range f {
		file.Save(t, filepath.Join(dir, name))
	}
	return dir
}

func optionsFor(t *testing.T, settings string, models ...*Model) Options {
	t.Helper()
	parsed, err := namelist.ParseSettings([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	catalog := Catalog{Formats: []store.Format{netcdf.Format()}, Models: models}
	return Options{Catalog: catalog, Settings: parsed, Comm: mpp.Single{}}
}

func tryOpen(t *testing.T, m *Model, settings string, paths ...string) (*ocean.Run, error) {
	t.Helper()
	run, err := Open(t.Context(), paths, optionsFor(t, settings, m))
	if err == nil {
		t.Cleanup(run.Close)
	}
	return run, err
}

func open(t *testing.T, m *Model, settings string, paths ...string) *ocean.Run {
	t.Helper()
	run, err := tryOpen(t, m, settings, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func wantRefusal(t *testing.T, m *Model, settings, path, phrase string) {
	t.Helper()
	if _, err := tryOpen(t, m, settings, path); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("the error is %v, want one with %q", err, phrase)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantWarning(t *testing.T, run *ocean.Run, phrase string) {
	t.Helper()
	if !strings.Contains(strings.Join(run.Warnings, "\n"), phrase) {
		t.Errorf("no warning has %q: %q", phrase, run.Warnings)
	}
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

// listOf joins a word for each of some items.
func listOf[T any](items []T, word func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, word(item))
	}
	return strings.Join(words, " ")
}

func seriesNames(run *ocean.Run) string {
	return listOf(run.Series, func(s *ocean.Series) string { return s.Name })
}

func gapsOf(s *ocean.Series, quantity string) []ocean.Gap {
	return s.Gaps.Of(s.Quantities.Named(quantity))
}

func gapTerms(s *ocean.Series, quantity string) string {
	return listOf(gapsOf(s, quantity), func(g ocean.Gap) string { return g.Term })
}

func tracerOf(s *ocean.Series, state int, quantity string) field.Field {
	return s.States[state].Tracers.Of(s.Quantities.Named(quantity))
}

func sortedKeys(m map[string]string) string { return strings.Join(slices.Sorted(maps.Keys(m)), " ") }
