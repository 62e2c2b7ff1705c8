package field_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// valueAt gives each cell of each record a value of its own, which is not 0 and fits every type of the tests.
func valueAt(record, i, j, k int) float64 { return float64(1 + ((record*8+k)*32+j)*32 + i) }

// randomTile stores two records of a box. The order of its dimensions and of its levels, its type and its
// chunks are all random. Columns outside the owned box hold a wrong value.
func randomTile(t *testing.T, random *rand.Rand, path string, stored, owned domain.Box, nz int) *field.Variable {
	dims := []store.Dim{dim("t", 2), dim("z", nz), dim("y", stored.Ny()), dim("x", stored.Nx())}
	random.Shuffle(len(dims), func(a, b int) { dims[a], dims[b] = dims[b], dims[a] })
	v := counting(store.Attrs{"scale_factor": doubles(0.5)}, dims...)
	v.Type = []store.Type{store.Int16, store.Int32, store.Float32, store.Float64}[random.IntN(4)]
	levels := counting(nil, dim("z", nz)).Values
	if random.IntN(2) == 0 {
		slices.Reverse(levels)
	}
	for n := range v.Values {
		index, rest := map[string]int{}, n
		for _, d := range slices.Backward(dims) {
			index[d.Name] = rest % d.Len
			rest /= d.Len
		}
		v.Values[n] = -1
		if i, j := stored.I0+index["x"], stored.J0+index["y"]; owned.Contains(i, j) {
			v.Values[n] = 2 * valueAt(index["t"], i, j, int(levels[index["z"]]))
		}
	}
	if random.IntN(2) == 0 {
		for _, d := range dims {
			v.Chunks = append(v.Chunks, 1+random.IntN(d.Len))
		}
	}
	return scanWith(t, path, nil, v, coordinate("z", nil, levels...))
}

func randomRange(random *rand.Rand, length int) (first, end int) {
	first = random.IntN(length)
	return first, first + 1 + random.IntN(length-first)
}

// checkRandomBoxes reads parts of a variable. It expects 0 in the columns that no file holds.
func checkRandomBoxes[F domain.Float](t *testing.T, random *rand.Rand, v *field.Variable, held []domain.Box) {
	t.Helper()
	var reader field.Reader
	for range 10 {
		var box domain.Box
		box.I0, box.I1 = randomRange(random, v.Grid.Nx)
		box.J0, box.J1 = randomRange(random, v.Grid.Ny)
		k0, k1 := randomRange(random, v.Grid.Nz)
		record, cells := random.IntN(2), box.Columns()*(k1-k0)
		const guard = -7
		got := slices.Repeat([]F{guard}, cells+1)
		if err := field.Read(&reader, v.Field(record), box, k0, k1, got); err != nil || got[cells] != guard {
			t.Fatalf("got the error %v, and %v after the box", err, got[cells])
		}
		for n, x := range got[:cells] {
			i, j, k := box.I0+n%box.Nx(), box.J0+n/box.Nx()%box.Ny(), k0+n/box.Columns()
			want := 0.0
			if slices.ContainsFunc(held, func(b domain.Box) bool { return b.Contains(i, j) }) {
				want = valueAt(record, i, j, k)
			}
			if float64(x) != want {
				t.Fatalf("in %v of %v, the cell (%d, %d, %d) holds %v, want %v", box, v.Grid, i, j, k, x, want)
			}
		}
	}
}

func TestReadIgnoresHowAFileIsLaidOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		box := domain.Box{I1: 1 + random.IntN(9), J1: 1 + random.IntN(9)}
		v := randomTile(t, random, "a.nc", box, box, 1+random.IntN(6))
		checkRandomBoxes[float64](t, random, v, []domain.Box{box})
		checkRandomBoxes[float32](t, random, v, []domain.Box{box})
	}
}

func TestJoinedTilesReadAsOneFieldWithoutTheirHalos(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	g := domain.Grid{Nx: 12, Ny: 20, Nz: 3}
	for range 30 {
		// Each strip is cut at rows of its own, and some tiles are left out, as land is.
		var held []domain.Box
		for i := 0; i < g.Nx; i += 4 {
			for j := 0; j < g.Ny; {
				box := domain.Box{I0: i, I1: i + 4, J0: j, J1: min(j+1+random.IntN(12), g.Ny)}
				if held == nil || random.IntN(5) > 0 {
					held = append(held, box)
				}
				j = box.J1
			}
		}
		random.Shuffle(len(held), func(a, b int) { held[a], held[b] = held[b], held[a] })
		var tiles []*field.Variable
		for n, owned := range held {
			stored := owned.Grow(random.IntN(2))
			tile := randomTile(t, random, fmt.Sprintf("a_%d.nc", n), stored, owned, g.Nz)
			if err := tile.Place(g.Nx, g.Ny, stored.I0, stored.J0, owned); err != nil {
				t.Fatal(err)
			}
			tiles = append(tiles, tile)
		}
		v := tiles[0]
		if err := v.Join(tiles[1:], "a_*.nc"); err != nil || v.Path != "a_*.nc" {
			t.Fatalf("got the path %s and the error %v", v.Path, err)
		}
		checkRandomBoxes[float64](t, random, v, held)
		for n, owned := range held {
			wantError(t, v.Field(0).FillError(owned.I0, owned.J1-1, 0, 1e20), fmt.Sprintf("a_%d.nc: ", n))
		}
	}
}

func TestTilesJoinOnlyIfTheyAreAlike(t *testing.T) {
	tileAt := func(i0 int, units string, nz int, times ...float64) *field.Variable {
		v := scan(t, counting(texts("units", units), dim("time", len(times)), dim("z", nz), dim("y", 2), dim("x", 2)),
			coordinate("time", texts("units", daysSince2000), times...))
		if err := v.PlaceAt(i0, 0); err != nil {
			t.Fatal(err)
		}
		return v
	}
	join := func(other *field.Variable) (*field.Variable, error) {
		v := tileAt(0, "K", 1, 1, 2)
		return v, v.Join([]*field.Variable{other}, "a_*.nc")
	}
	for other, words := range map[*field.Variable]string{
		tileAt(2, "K", 1, 1):       "its 1 records do not match the 2",
		tileAt(2, "K", 1, 1, 3):    "its 2 records do not match the 2",
		tileAt(2, "degC", 1, 1, 2): "its grid or units differ",
		tileAt(2, "K", 2, 1, 2):    "its grid or units differ",
	} {
		_, err := join(other)
		wantError(t, err, words)
	}
	v, err := join(tileAt(2, "K", 1, 1, 0))
	if err != nil || v.Time.Sound() {
		t.Errorf("an unfinished tile should spoil only the time axis, but got %v and %v", err, v.Time.Err)
	}
	if v.Grid.Nx != 4 || !v.FitTo(domain.Grid{Nx: 5, Ny: 3, Nz: 1}) || v.FitTo(domain.Grid{Nx: 3, Ny: 3, Nz: 1}) {
		t.Errorf("tiles that end at %v should fit only the grids that hold them", v.Grid)
	}
}

func TestOneRankReadsForAll(t *testing.T) {
	stored := counting(nil, dim("z", 2), dim("y", 2), dim("x", 3))
	v := scan(t, stored)
	wrong := scan(t, inmemory.Variable{Name: "v", Type: store.Int8, Dims: stored.Dims, Values: make([]float64, 12)})
	err := mpp.Run(3, func(comm mpp.Comm) error {
		f := v.Field(0)
		if comm.Rank() > 0 {
			f = wrong.Field(0)
		}
		reader := &field.Reader{Comm: comm}
		plane, planeErr := field.ReadPlane(reader, f, v.Grid)
		row, rowErr := field.ReadRow(reader, f, v.Grid, 1, 1)
		cell, cellErr := field.ReadCell(reader, f, 2, 0, 1)
		wantValues(t, "a plane, a row and a cell", slices.Concat(plane.Data, row, []float64{cell}),
			[]float64{0, 1, 2, 3, 4, 5, 9, 10, 11, 8})
		return errors.Join(planeErr, rowErr, cellErr)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestBuffersOfDifferentSlotsDoNotOverlap(t *testing.T) {
	var reader field.Reader
	first := field.Buffer[float32](&reader, field.Scratch, 3)
	copy(first, []float32{1, 2, 3})
	clear(field.Buffer[float64](&reader, field.NumScratchSlots+3, 100))
	clear(field.Buffer[float64](&reader, field.SecondScratch, 100))
	if again := field.Buffer[float32](&reader, field.Scratch, 3); &again[0] != &first[0] || again[2] != 3 {
		t.Errorf("the slot was not kept: it holds %v", again)
	}
}
