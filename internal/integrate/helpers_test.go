package integrate_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var (
	smallGrid = domain.Grid{Nx: 13, Ny: 9, Nz: 10}
	wideGrid  = domain.Grid{Nx: 110, Ny: 80, Nz: 5} // This has more columns than one band.
)

// A sea is a random mesh with land and ice shelves, and the fields that have been made on it.
type sea struct {
	*ocean.Mesh
	t      *testing.T
	random *rand.Rand

	quantities ocean.Quantities
	tracers    ocean.Quantities // These are heat, salt and three dyes.
	volume     *ocean.Quantity
	regions    []ocean.Region
	chunks     []int // of the fields that are made next, along z, y and x
	values     map[*field.Variable]domain.Field[float64]
}

func newSea(t *testing.T, g domain.Grid) *sea {
	var dyes []ocean.Quantity
	for _, name := range []string{"red", "green", "blue"} {
		dyes = append(dyes, ocean.Quantity{Name: name, Tracer: &ocean.Tracer{Name: name}})
	}
	s := &sea{
		Mesh: &ocean.Mesh{Grid: g, Name: "mesh.nc", StartsAtSurface: true},
		t:    t, random: rand.New(rand.NewPCG(1, uint64(g.Cells()))),
		quantities: ocean.NewQuantities(dyes...), values: map[*field.Variable]domain.Field[float64]{},
	}
	s.tracers, s.volume = s.quantities.WithTracers(), s.quantities.Named(ocean.Volume)
	s.Mask, s.Area = domain.NewMask(g), domain.NewField(g.Surface(), 0.0)
	for c := range g.Columns() {
		s.Area.Data[c] = 1e8 * (1 + s.random.Float64())
		top, bottom := s.random.IntN(6)/5*s.random.IntN(g.Nz), s.random.IntN(g.Nz+1)
		for k := top; k < bottom; k++ {
			s.Mask.Set(c%g.Nx, c/g.Nx, k, true)
		}
	}
	s.Surface, s.Interior = s.Mask.Columns(), s.Topology.Interior(g)
	s.Rest.Cells = s.newField(store.Float64, g, func(i, _, _ int) float64 {
		if i == 1 { // A shallow column can have as many levels as a deep one.
			return 1 + s.random.Float64()
		}
		return 10 + 10*s.random.Float64()
	})
	return s
}

type cellFunc func(i, j, k int) float64

// newField stores a field, and keeps its values as they were stored.
func (s *sea) newField(t store.Type, g domain.Grid, value cellFunc) field.Field {
	s.t.Helper()
	values := domain.NewField(g, 0.0)
	for cell := range values.Data {
		values.Data[cell] = value(cell%g.Nx, cell/g.Nx%g.Ny, cell/g.Columns())
		if t == store.Float32 {
			values.Data[cell] = float64(float32(values.Data[cell]))
		}
	}
	stored := inmemory.Variable{
		Name: fmt.Sprint("v", len(s.values)), Type: t, Values: values.Data, Chunks: s.chunks,
		Dims: []store.Dim{{Name: "z", Len: g.Nz}, {Name: "y", Len: g.Ny}, {Name: "x", Len: g.Nx}},
	}
	if g.Nz == 1 {
		stored.Dims = stored.Dims[1:]
		stored.Chunks = stored.Chunks[min(1, len(s.chunks)):]
	}
	dataset, err := inmemory.New("a.nc", nil, stored)
	if err != nil {
		s.t.Fatal(err)
	}
	v, err := field.NewScanner(dataset, nil, "").Variable(dataset.Vars[0], g.Nz > 1)
	if err != nil {
		s.t.Fatal(err)
	}
	s.values[v] = values
	return v.Field(0)
}

func (s *sea) at(f field.Field, i, j, k int) float64 { return s.values[f.Var].At(i, j, k) }

// randomField has values between two limits in the wet cells of a mask, and NaN in the others.
func (s *sea) randomField(t store.Type, wet *domain.Mask, least, most float64) field.Field {
	return s.newField(t, wet.Grid(), func(i, j, k int) float64 {
		if !wet.Wet(i, j, k) {
			return math.NaN()
		}
		return least + (most-least)*s.random.Float64()
	})
}

// copyAs stores the values of a field again.
func (s *sea) copyAs(t store.Type, f field.Field) field.Field {
	return s.newField(t, f.Var.Grid, s.values[f.Var].At)
}

// withValue returns a copy of a field in which one cell has another value.
func (s *sea) withValue(f field.Field, cell [3]int, x float64) field.Field {
	return s.newField(f.Var.Tiles[0].Array.Type, f.Var.Grid, func(i, j, k int) float64 {
		if cell == [3]int{i, j, k} {
			return x
		}
		return s.at(f, i, j, k)
	})
}

// newState has a sea level, and tracers of both signs.
func (s *sea) newState(t store.Type, tracers ocean.Quantities) *ocean.State {
	state := &ocean.State{
		Thickness: ocean.Thickness{Cells: s.randomField(t, s.Mask, 10, 20), Varies: true},
		SSH:       s.randomField(t, s.Surface, -1, 1),
	}
	for _, q := range tracers {
		state.Tracers.Set(q, s.randomField(t, s.Mask, -20, 40))
	}
	return state
}

// cellsOf lists the wet cells of a mask in array order.
func cellsOf(mask *domain.Mask) (cells [][3]int) {
	g := mask.Grid()
	for cell := range g.Cells() {
		if i, j, k := cell%g.Nx, cell/g.Nx%g.Ny, cell/g.Columns(); mask.Wet(i, j, k) {
			cells = append(cells, [3]int{i, j, k})
		}
	}
	return cells
}

// A layout says how the work is shared out. The zero value is one thread.
type layout struct {
	ranks, threads int // The ranks stand for MPI's.
	settings       namelist.Settings
}

var layouts = []layout{
	{}, {threads: 3}, {ranks: 3, threads: 2},
	{threads: 2, settings: namelist.Settings{Ranks: "3x2"}}, {settings: namelist.Settings{Ranks: "4"}},
}

func (l layout) String() string {
	return fmt.Sprintf("%d ranks, %d threads and subdomains %q", l.ranks, l.threads, l.settings.Ranks)
}

// An outcome is all that a rank has after some work.
type outcome[T any] struct {
	result   T
	warnings string
	err      error
}

// work gives each rank of a layout a summer, and checks that all end with the same outcome.
func work[T any](s *sea, l layout, body func(*integrate.Summer, *integrate.Basin) (T, error)) outcome[T] {
	s.t.Helper()
	outcomes := make([]outcome[T], max(l.ranks, 1))
	err := mpp.Run(len(outcomes), func(comm mpp.Comm) error {
		run := &ocean.Run{
			Quantities: s.quantities, Meshes: []*ocean.Mesh{s.Mesh},
			Regions: func(*ocean.Mesh) ([]ocean.Region, error) { return s.regions, nil },
			Comm:    comm, Threads: max(l.threads, 1), Memory: new(memory.Account),
		}
		summer, err := integrate.New(run, kernel.Processor{ISA: kernel.Best()}, l.settings, nil)
		if err != nil {
			return err
		}
		basin, err := summer.WholeBasin(s.Mesh)
		if err != nil {
			return err
		}
		result, err := body(summer, basin)
		outcomes[comm.Rank()] = outcome[T]{result, strings.Join(run.Warnings, "\n"), err}
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
	for _, o := range outcomes[1:] {
		first := outcomes[0]
		if text(o.result, o.warnings, o.err) != text(first.result, first.warnings, first.err) {
			s.t.Fatalf("on %v, the ranks end differently", l)
		}
	}
	return outcomes[0]
}

// text shows every bit of some numbers, so that texts can be compared where there may be NaN.
func text(values ...any) string { return fmt.Sprintln(values...) }

func (o outcome[T]) must(t *testing.T) T {
	t.Helper()
	if o.err != nil {
		t.Fatal(o.err)
	}
	return o.result
}

func (o outcome[T]) wantError(t *testing.T, words string) {
	t.Helper()
	if o.err == nil || !strings.Contains(o.err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", o.err, words)
	}
}

// summed is the totals of a state, with its column values and its storage in place of the pointers to them.
type summed struct {
	integrate.Totals
	columns integrate.ColumnValues
	storage integrate.Storage
}

func sumStates(
	t *testing.T, summer *integrate.Summer, basin *integrate.Basin, want integrate.Want, states ...*ocean.State,
) (all []summed, err error) {
	err = summer.States(t.Context(), basin, states, want, func(n int, totals *integrate.Totals) error {
		if n != len(all) {
			return fmt.Errorf("state %d comes after %d others", n, len(all))
		}
		one := summed{Totals: *totals}
		if totals.Columns != nil {
			one.columns, one.Columns = *totals.Columns, nil
		}
		if totals.Storage != nil {
			one.storage, one.Storage, one.Sample = *totals.Storage, nil, nil
		}
		all = append(all, one)
		return nil
	})
	return all, err
}

func (s *sea) trySum(l layout, want integrate.Want, states ...*ocean.State) outcome[[]summed] {
	s.t.Helper()
	return work(s, l, func(summer *integrate.Summer, basin *integrate.Basin) ([]summed, error) {
		return sumStates(s.t, summer, basin, want, states...)
	})
}

func (s *sea) sum(l layout, want integrate.Want, state *ocean.State) summed {
	s.t.Helper()
	return s.trySum(l, want, state).must(s.t)[0]
}

// A bigSum adds products with no rounding at all.
type bigSum struct {
	sum       big.Float
	magnitude float64 // the sum of the magnitudes of the products
}

const bigBits = 1024

func (b *bigSum) add(factors ...float64) {
	product := big.NewFloat(1).SetPrec(bigBits)
	for _, x := range factors {
		product.Mul(product, big.NewFloat(x))
	}
	b.sum.SetPrec(bigBits).Add(&b.sum, product)
	rounded, _ := product.Float64()
	b.magnitude += math.Abs(rounded)
}

func (b *bigSum) merge(other *bigSum) {
	b.sum.SetPrec(bigBits).Add(&b.sum, &other.sum)
	b.magnitude += other.magnitude
}

// These are the errors that a sum may have, relative to its magnitude.
const (
	doubleDoubleError = 0x1p-98
	float64Error      = 0x1p-50
)

func (b *bigSum) check(t *testing.T, what string, got mpp.DoubleDouble, relativeError float64) {
	t.Helper()
	if math.IsNaN(got.Hi + got.Lo) {
		t.Errorf("%s is NaN", what)
		return
	}
	rest := new(big.Float).SetPrec(bigBits).Sub(&b.sum, big.NewFloat(got.Hi))
	if off, _ := rest.Sub(rest, big.NewFloat(got.Lo)).Float64(); math.Abs(off) > relativeError*b.magnitude {
		t.Errorf("%s is %v, which is off by %g", what, got, off)
	}
}

// amountIn sums a quantity over a share of each of some cells.
func (s *sea) amountIn(state *ocean.State, q *ocean.Quantity, cells [][3]int, share cellFunc) *bigSum {
	var sum bigSum
	for _, cell := range cells {
		i, j, k := cell[0], cell[1], cell[2]
		thickness, tracer := s.at(state.Thickness.Cells, i, j, k), 1.0
		if q.Tracer != nil {
			tracer = s.at(state.Tracers.Of(q), i, j, k)
			if state.Weighted {
				thickness = 1
			}
		}
		sum.add(s.Area.At(i, j, 0), share(i, j, k), thickness, tracer)
	}
	return &sum
}

func whole(_, _, _ int) float64 { return 1 }

// surfaceAmountIn sums a quantity above z = 0, over some columns.
func (s *sea) surfaceAmountIn(state *ocean.State, q *ocean.Quantity, columns *domain.Mask) *bigSum {
	var sum bigSum
	for _, column := range cellsOf(columns) {
		i, j, tracer := column[0], column[1], 1.0
		if q.Tracer != nil {
			top, _ := s.Mask.Span(i, j)
			tracer = s.at(state.Tracers.Of(q), i, j, top)
		}
		sum.add(s.Area.At(i, j, 0), s.at(state.SSH, i, j, 0), tracer)
	}
	return &sum
}

// areaIntegral sums a 2-D field, times some factors, over the wet columns.
func (s *sea) areaIntegral(f field.Field, factors ...float64) *bigSum {
	var sum bigSum
	for _, c := range cellsOf(s.Surface) {
		sum.add(append([]float64{s.Area.At(c[0], c[1], 0), s.at(f, c[0], c[1], 0)}, factors...)...)
	}
	return &sum
}

func seconds(start, end calendar.Time) field.Period {
	return field.Period{Start: start * calendar.Second, End: end * calendar.Second}
}

func placeOf(cell [3]int) string {
	return fmt.Sprintf("the wet cell i=%d, j=%d, k=%d", cell[0]+1, cell[1]+1, cell[2]+1)
}
