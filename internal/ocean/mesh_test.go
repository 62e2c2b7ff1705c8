package ocean_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var grid = domain.Grid{Nx: 5, Ny: 4, Nz: 6}

func valuesOn(g domain.Grid, value func(i, j, k int) float64) []float64 {
	values := make([]float64, g.Cells())
	for cell := range values {
		values[cell] = value(cell%g.Nx, cell/g.Nx%g.Ny, cell/g.Columns())
	}
	return values
}

func newField(t *testing.T, g domain.Grid, value func(i, j, k int) float64) field.Field {
	t.Helper()
	dims := []store.Dim{{Name: "z", Len: g.Nz}, {Name: "y", Len: g.Ny}, {Name: "x", Len: g.Nx}}
	dataset, err := inmemory.New("a.nc", nil,
		inmemory.Variable{Name: "v", Type: store.Float64, Dims: dims, Values: valuesOn(g, value)})
	if err != nil {
		t.Fatal(err)
	}
	v, err := field.NewScanner(dataset, nil, "").Variable(dataset.Vars[0], true)
	if err != nil {
		t.Fatal(err)
	}
	return v.Field(0)
}

// These describe a sea that deepens toward the north-east, with ice over one row.
func bottomAt(i, j int) int          { return min(i+j, grid.Nz) }
func isWet(i, j, k int) bool         { return k < bottomAt(i, j) && (j != 2 || k > 0) }
func areaAt(i, j, _ int) float64     { return float64(30 + 7*i + j) }
func storedAt(i, j, k int) float64   { return 1 + float64(i+5*j+20*k)/7 }
func lastCellAt(i, j, _ int) float64 { return float64(1+i+j) / 11 }
func seaLevelAt(i, j, _ int) float64 { return float64(1+7*i+3*j) / 0.3 }

func restDepthAt(i, j int) (depth float64) {
	for k := range grid.Nz {
		if isWet(i, j, k) {
			depth += storedAt(i, j, k)
		}
	}
	return depth
}

func newMesh(t *testing.T) *ocean.Mesh {
	m := &ocean.Mesh{Grid: grid, Name: "mesh.nc", Mask: domain.MaskWhere(grid, isWet)}
	m.Surface = m.Mask.Columns()
	m.Area = domain.Field[float64]{Grid: grid.Surface(), Data: valuesOn(grid.Surface(), areaAt)}
	m.Rest.Cells = newField(t, grid, storedAt)
	return m
}

func measureRestDepth(t *testing.T, comm mpp.Comm, m *ocean.Mesh) error {
	return m.MeasureRestDepth(t.Context(), sweep.New(comm, 2, new(memory.Account)))
}

func TestTheRestDepthIsAddedFromTheTopOnEveryRank(t *testing.T) {
	meshes := []*ocean.Mesh{newMesh(t), newMesh(t), newMesh(t)}
	err := mpp.Run(len(meshes), func(comm mpp.Comm) error { return measureRestDepth(t, comm, meshes[comm.Rank()]) })
	if err != nil {
		t.Fatal(err)
	}
	want := valuesOn(grid.Surface(), func(i, j, _ int) float64 { return restDepthAt(i, j) })
	for rank, m := range meshes {
		if !slices.Equal(m.RestDepth.Data, want) {
			t.Errorf("rank %d has %v, want %v", rank, m.RestDepth.Data, want)
		}
	}
	if j, k := meshes[0].DeepestRow(); j != 2 || k != 5 {
		t.Errorf("the deepest cell is in row %d and level %d", j, k)
	}
}

func TestAFillInTheRestThicknessIsAnError(t *testing.T) {
	m := newMesh(t)
	m.Rest = ocean.Thickness{Profile: []float64{1, 1, 1, 1, 1, 1e20}, ProfileSource: "mesh.nc: variable dz"}
	const want = "mesh.nc: variable dz: the wet cell i=5, j=3, k=6 holds the fill value 1e+20"
	if err := measureRestDepth(t, mpp.Single{}, m); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAThicknessIsTheProductOfItsParts(t *testing.T) {
	m := newMesh(t)
	if err := measureRestDepth(t, mpp.Single{}, m); err != nil {
		t.Fatal(err)
	}
	cells, lastCells := m.Rest.Cells, newField(t, grid.Surface(), lastCellAt)
	profile := []float64{0.1, 0.3, 0.7, 1.1, 1.3, 1.7}
	stretch := func(i, j int) float64 { return 1 + float64(seaLevelAt(i, j, 0)*(1/restDepthAt(i, j))) }
	partial := func(i, j, k int) float64 {
		if k == bottomAt(i, j)-1 {
			return lastCellAt(i, j, 0)
		}
		return profile[k]
	}
	for name, test := range map[string]struct {
		thickness ocean.Thickness
		want      func(i, j, k int) float64
	}{
		"stored":    {ocean.Thickness{Cells: cells}, storedAt},
		"a profile": {ocean.Thickness{Profile: profile}, func(_, _, k int) float64 { return profile[k] }},
		"partial":   {ocean.Thickness{Profile: profile, Bottom: lastCells}, partial},
		"fractions of a profile": {
			ocean.Thickness{Cells: cells, Profile: profile},
			func(i, j, k int) float64 { return storedAt(i, j, k) * profile[k] },
		},
		"volumes": {
			ocean.Thickness{Cells: cells, PerArea: true},
			func(i, j, k int) float64 { return storedAt(i, j, k) / areaAt(i, j, 0) },
		},
		"stored and stretched": {
			ocean.Thickness{Cells: cells, Stretch: true},
			func(i, j, k int) float64 { return storedAt(i, j, k) * stretch(i, j) },
		},
		"partial and stretched": {
			ocean.Thickness{Profile: profile, Bottom: lastCells, Stretch: true},
			func(i, j, k int) float64 { return partial(i, j, k) * stretch(i, j) },
		},
	} {
		var r field.Reader
		box := domain.Box{I0: 1, I1: 4, J0: 1, J1: 4}
		ssh := domain.Field[float64]{Grid: grid.Surface(), Data: valuesOn(grid.Surface(), seaLevelAt)}.Sub(box)
		slabs, err := m.NewSlabReader(&r, &test.thickness, box, ssh.Data)
		if err != nil {
			t.Fatal(err)
		}
		for k0 := 0; k0 < grid.Nz; k0 += 3 {
			slab, err := ocean.ReadThickness[float64](&r, slabs, k0, k0+3)
			if err != nil || slab.First != k0 || slab.Levels != 3 || slab.Stride != 9 || len(slab.Thickness) != 27 {
				t.Fatalf("%s: got %+v and %v", name, slab, err)
			}
			for at, got := range slab.Thickness {
				if i, j, k := 1+at%3, 1+at/3%3, k0+at/9; isWet(i, j, k) && got != test.want(i, j, k) {
					t.Errorf("%s: the cell (%d, %d, %d) has %v, want %v", name, i, j, k, got, test.want(i, j, k))
				}
			}
		}
	}
}

func TestASlabHasAStandInForAnAbsentTracer(t *testing.T) {
	m := newMesh(t)
	constant := func(x float64) field.Field { return newField(t, grid, func(_, _, _ int) float64 { return x }) }
	var r field.Reader
	slabs, err := m.NewSlabReader(&r, &ocean.Thickness{Cells: constant(1)}, grid.Box(), nil)
	if err != nil {
		t.Fatal(err)
	}
	slab, err := ocean.ReadThickness[float64](&r, slabs, 0, 2)
	if err != nil {
		t.Fatal(err)
	}
	for want, tracers := range map[[3]float64][2]field.Field{
		{1, 2, 3}: {constant(2), constant(3)}, {1, 4, 4}: {constant(4)}, {1, 1, 1}: {},
	} {
		err := ocean.ReadTracers(&r, slabs, &slab, tracers)
		if got := [3]float64{slab.Thickness[39], slab.Temperature[39], slab.Salinity[39]}; err != nil || got != want {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
}

func TestAFillInAVolumeStaysAFill(t *testing.T) {
	volumes := ocean.Thickness{Cells: newField(t, grid, func(_, _, _ int) float64 { return 1e20 }), PerArea: true}
	var r field.Reader
	slabs, err := newMesh(t).NewSlabReader(&r, &volumes, grid.Box(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if slab, err := ocean.ReadThickness[float64](&r, slabs, 0, 1); err != nil || slab.Thickness[7] != 1e20 {
		t.Errorf("got %v and %v", slab.Thickness, err)
	}
}

func TestPositionsComeFromRegularAxesOrElseFromFields(t *testing.T) {
	m := newMesh(t)
	if p, err := m.Positions(new(field.Reader)); p.Known() || err != nil {
		t.Errorf("a mesh with no positions gives %v and %v", p, err)
	}
	m = newMesh(t)
	m.Lon, m.Lat = m.Rest.Cells, m.Rest.Cells
	m.Regular = &field.Coordinates{
		Lon: &field.Scale{Centres: []float64{10, 20, 30, 40, 50}}, Lat: &field.Scale{Centres: []float64{1, 2, 3, 4}},
	}
	if p, err := m.Positions(new(field.Reader)); err != nil || p.Lon.At(4, 1, 0) != 50 || p.Lat.At(4, 1, 0) != 2 {
		t.Errorf("a regular mesh gives %v and %v", p, err)
	}
}

func TestUnwrittenLandTakesAPositionFromItsRowOrTheNext(t *testing.T) {
	g, nan := domain.Grid{Nx: 3, Ny: 4, Nz: 1}, math.NaN()
	stored := []float64{
		0, 0, 0,
		nan, 5, 1e20,
		0, 8, 9, // The first of these is water that does lie at 0E 0N.
		0, 0, 0,
	}
	want := []float64{5, 5, 5, 5, 5, 5, 0, 8, 9, 0, 8, 9}
	m := &ocean.Mesh{Grid: g, Surface: domain.MaskWhere(g, func(_, j, _ int) bool { return j == 2 })}
	m.Lon = newField(t, g, func(i, j, _ int) float64 { return stored[3*j+i] })
	m.Lat = m.Lon
	p, err := m.Positions(new(field.Reader))
	if err != nil || !slices.Equal(p.Lon.Data, want) || !slices.Equal(p.Lat.Data, want) {
		t.Errorf("got %v and %v, want %v", p, err, want)
	}
}

func TestWorkThatDoesNotFitOneRankIsRefusedOnAll(t *testing.T) {
	m := newMesh(t)
	err := mpp.Run(2, func(comm mpp.Comm) error {
		run := &ocean.Run{Comm: comm, Memory: new(memory.Account)}
		if err := run.Memory.Reserve(comm.Rank() * run.Memory.Room()); err != nil {
			return err
		}
		err := run.Reserve(m, ocean.PlaneBytes, "--maps")
		if err == nil || !strings.HasSuffix(err.Error(), "give the job more, or do without --maps") {
			t.Errorf("rank %d got %v", comm.Rank(), err)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
