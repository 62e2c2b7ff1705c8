package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

// A countingBand checks the order of its slabs and the values in them, and counts its visits to each cell.
type countingBand struct {
	fields      []field.Field
	box         domain.Box
	next, depth int
	visits      []atomic.Int32 // by cell
	open        *atomic.Int32  // how many bands have begun and not ended
}

func (b *countingBand) Add(r *field.Reader, k0, k1 int) error {
	if k0 != b.next || k1 <= k0 || k1-k0 > slabLevels {
		return fmt.Errorf("levels %d to %d come after level %d", k0, k1, b.next)
	}
	b.next = k1
	values := field.Buffer[float32](r, field.Scratch, b.box.Columns()*(k1-k0))
	for n, f := range b.fields {
		if err := field.Read(r, f, b.box, k0, k1, values); err != nil {
			return err
		}
		g, box := f.Var.Grid, b.box
		for at, x := range values {
			cell := g.Index(box.I0+at%box.Nx(), box.J0+at/box.Nx()%box.Ny(), k0+at/box.Columns())
			if x != float32(f.Record*g.Cells()+cell+1) {
				return fmt.Errorf("cell %d of record %d holds %v", cell, f.Record, x)
			}
			if n == 0 {
				b.visits[cell].Add(1)
			}
		}
	}
	return nil
}

func (b *countingBand) End(*field.Reader) error {
	b.open.Add(-1)
	if b.next != b.depth {
		return fmt.Errorf("a band of depth %d ends at level %d", b.depth, b.next)
	}
	return nil
}

// randomSlope returns a mask that has land in the south, and grows deeper toward the north.
func randomSlope(random *rand.Rand, g domain.Grid) *domain.Mask {
	coast := random.IntN(g.Ny)
	return domain.MaskWhere(g, func(_, j, k int) bool { return k*g.Ny < 2*(j-coast)*g.Nz && random.IntN(4) > 0 })
}

// checkSweep runs a pass over each record of some sources, and checks that it visits each wet cell of a box once.
func checkSweep(t *testing.T, m machine, box domain.Box, wet *domain.Mask, sources ...*source) {
	t.Helper()
	g := wet.Grid()
	var open atomic.Int32
	visits, passes := make([][]atomic.Int32, sources[0].Records), make([]Pass, sources[0].Records)
	for record := range passes {
		visits[record] = make([]atomic.Int32, g.Cells())
		fields := []field.Field{{}} // A pass may list an absent field.
		for _, s := range sources {
			fields = append(fields, s.Field(record))
		}
		begin := func(_ *field.Reader, band domain.Box) (Band, error) {
			open.Add(1)
			return &countingBand{
				fields: fields[1:], box: band, depth: wet.Depth(band), visits: visits[record], open: &open,
			}, nil
		}
		passes[record] = Pass{Fields: fields, Depth: wet.Depth, Begin: begin}
	}
	m.mustRun(t, func(s *Sweeper) error {
		var mu sync.Mutex
		var progress float64
		s.Progress = func(passes float64) {
			mu.Lock()
			defer mu.Unlock()
			progress += passes
		}
		err := s.Run(t.Context(), box, passes...)
		if err == nil && !(math.Abs(progress-float64(len(passes))) <= 1e-9) {
			return fmt.Errorf("%d passes make a progress of %v", len(passes), progress)
		}
		return err
	})
	if open.Load() != 0 {
		t.Fatalf("on %v, %d bands never end", m, open.Load())
	}
	for record := range visits {
		for cell := range visits[record] {
			i, j, k, n := cell%g.Nx, cell/g.Nx%g.Ny, cell/g.Columns(), visits[record][cell].Load()
			if inside := box.Contains(i, j); n > 1 || n == 1 && !inside || n == 0 && inside && wet.Wet(i, j, k) {
				t.Fatalf("on %v, cell (%d, %d, %d) of record %d of %v has %d visits", m, i, j, k, record, g, n)
			}
		}
	}
}

func TestEveryWetCellIsVisitedOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		g := domain.Grid{Nx: 1 + random.IntN(160), Ny: 1 + random.IntN(120), Nz: 1 + random.IntN(11)}
		records := 1 + random.IntN(3)
		var sources []*source
		least := 0 // the least room that a sweeper accepts [bytes]
		for range 1 + random.IntN(2) {
			var chunks []int
			if random.IntN(4) > 0 {
				chunks = randomChunks(random, g, records)
				least += 2 * 4 * int(store.Product(chunks...))
			}
			sources = append(sources, newSource(t, g, records, chunks))
		}
		rooms := []int{least, least + 3*memory.MiB, least + 40*memory.MiB, ampleRoom}
		m := machine{ranks: 1 + random.IntN(2)*random.IntN(6), threads: 1 + random.IntN(4), room: rooms[random.IntN(4)]}
		box := g.Box()
		if random.IntN(3) == 0 {
			box.I0, box.J0 = random.IntN(g.Nx), random.IntN(g.Ny)
		}
		checkSweep(t, m, box, randomSlope(random, g), sources...)
	}
}

func TestEachChunkIsDecodedOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 40 {
		g := domain.Grid{Nx: 1 + random.IntN(140), Ny: 1 + random.IntN(100), Nz: 1 + random.IntN(11)}
		records := 1 + random.IntN(4)
		a := newSource(t, g, records, randomChunks(random, g, records))
		b := newSource(t, g, records, randomChunks(random, g, records))
		m := machine{ranks: 1 + random.IntN(2)*random.IntN(6), threads: 1 + random.IntN(4), room: ampleRoom}
		checkSweep(t, m, g.Box(), randomSlope(random, g), a, b)
		wantDecodedOnce(t, m, a, b)
	}
}

func wantDecodedOnce(t *testing.T, m machine, sources ...*source) {
	t.Helper()
	for _, s := range sources {
		for chunk, n := range s.decoded {
			if n != 1 {
				t.Fatalf("on %v, chunk %d of %v in %v is decoded %d times", m, chunk, s.layout.Chunk, s.Grid, n)
			}
		}
	}
}

func TestWithLittleRoomAChunkIsDecodedForEachStrip(t *testing.T) {
	g := domain.Grid{Nx: 100, Ny: 200, Nz: 9}
	s := newSource(t, g, 1, []int{1, 3, g.Ny, g.Nx})
	m := machine{ranks: 1, threads: 2, room: 3 * memory.MiB}
	checkSweep(t, m, g.Box(), domain.MaskWhere(g, func(_, _, _ int) bool { return true }), s)
	if s.decoded[0] != 3 {
		t.Errorf("there is room for the sums of a third of the grid, but the chunks are decoded %v times", s.decoded)
	}
}

func TestAStepTakesWholeChunks(t *testing.T) {
	g := domain.Grid{Nx: 4, Ny: 4, Nz: 100}
	for levels := 1; levels < 10; levels++ {
		plan := planFor(g.Box(), machine{threads: 1, room: ampleRoom}, newSource(t, g, 1, []int{1, levels, 1, 1}))
		if plan.levels%levels != 0 {
			t.Errorf("with %d levels in a chunk, a step takes %d", levels, plan.levels)
		}
	}
}

func TestLandAndRockAreNotDecoded(t *testing.T) {
	g := domain.Grid{Nx: 64, Ny: 64, Nz: 6}
	s := newSource(t, g, 1, []int{1, 1, 32, 64})
	wet := domain.MaskWhere(g, func(_, j, k int) bool { return j >= 32 && k < 5 })
	checkSweep(t, machine{ranks: 1, threads: 2, room: ampleRoom}, g.Box(), wet, s)
	if len(s.decoded) != 5 {
		t.Errorf("five chunks hold water, but these are decoded: %v", s.decoded)
	}
}

func TestInOrderMakesOneBand(t *testing.T) {
	g := domain.Grid{Nx: 100, Ny: 100, Nz: 6}
	f := newSource(t, g, 1, []int{1, 1, 40, 40}).Field(0)
	var tops []int
	visit := func(_ *field.Reader, box domain.Box, k0, _ int) error {
		if box != g.Box() {
			return fmt.Errorf("a band is %v", box)
		}
		tops = append(tops, k0)
		return nil
	}
	machine{ranks: 1, threads: 3, room: ampleRoom}.mustRun(t, func(s *Sweeper) error {
		s.InOrder = true
		return s.Run(t.Context(), g.Box(), EachSlab([]field.Field{f}, func(domain.Box) int { return g.Nz }, visit))
	})
	if !slices.Equal(tops, []int{0, 4}) {
		t.Errorf("the slabs start at %v", tops)
	}
}

// A failingBand fails at its end, if its error is set.
type failingBand struct {
	SlabFunc
	err error
}

func (b failingBand) End(*field.Reader) error { return b.err }

func TestAnErrorOfOneBandReachesEveryRank(t *testing.T) {
	g := domain.Grid{Nx: 4, Ny: 9, Nz: 1}
	for _, stage := range []string{"Begin", "Add", "End"} {
		begin := func(_ *field.Reader, box domain.Box) (Band, error) {
			errAt := func(now string) error {
				if now == stage && box.J1 == g.Ny {
					return errors.New(stage)
				}
				return nil
			}
			add := func(*field.Reader, int, int) error { return errAt("Add") }
			return failingBand{add, errAt("End")}, errAt("Begin")
		}
		pass := Pass{Depth: func(domain.Box) int { return 1 }, Begin: begin}
		for _, ranks := range []int{1, 3} {
			m := machine{ranks: ranks, threads: 2, room: ampleRoom}
			for rank, err := range m.run(t, func(s *Sweeper) error { return s.Run(t.Context(), g.Box(), pass) }) {
				if err == nil || err.Error() != stage {
					t.Errorf("rank %d of %d has the error %v, want %s", rank, ranks, err, stage)
				}
			}
		}
	}
}

func TestErrorsKeepTheirKindOnEveryRank(t *testing.T) {
	g := domain.Grid{Nx: 4, Ny: 9, Nz: 1}
	sound, broken := newSource(t, g, 1, []int{1, 1, 3, 4}), newSource(t, g, 1, []int{1, 1, 3, 4})
	broken.broken = true
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	read := func(ctx context.Context, room int, from *source) []error {
		return machine{ranks: 3, threads: 1, room: room}.run(t, func(s *Sweeper) error {
			return s.Run(ctx, g.Box(), Surface(from.fields(), func(domain.Box, [][]float64) {}))
		})
	}
	for kind, errs := range map[error][]error{
		store.ErrCorrupt: read(t.Context(), ampleRoom, broken), context.Canceled: read(cancelled, ampleRoom, sound),
	} {
		if slices.ContainsFunc(errs, func(err error) bool { return !errors.Is(err, kind) }) {
			t.Errorf("got %v, want %v", errs, kind)
		}
	}
	const chunkBytes = 3 * 4 * 4
	for _, err := range read(t.Context(), 2*chunkBytes-1, sound) {
		if err == nil || !strings.Contains(err.Error(), "a.nc: variable v: inflating its chunks of [1 1 3 4] values") {
			t.Errorf("with no room for two chunks, got %v", err)
		}
	}
}

func TestAnErrorOfTheSystemNamesItsRank(t *testing.T) {
	visit := func(_ *field.Reader, box domain.Box, _, _ int) error {
		if box.J0 == 0 {
			return nil
		}
		return &fs.PathError{Op: "open", Path: "a.nc", Err: fs.ErrNotExist}
	}
	pass, m := EachSlab(nil, func(domain.Box) int { return 1 }, visit), machine{ranks: 2, threads: 1, room: ampleRoom}
	for _, err := range m.run(t, func(s *Sweeper) error { return s.Run(t.Context(), domain.Box{I1: 2, J1: 2}, pass) }) {
		if err == nil || !strings.HasPrefix(err.Error(), "rank 1 on ") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRanksThatDisagreeOnTheWorkAreRefused(t *testing.T) {
	pass := Surface(nil, func(domain.Box, [][]float64) {})
	errs := machine{ranks: 2, threads: 1, room: ampleRoom}.run(t, func(s *Sweeper) error {
		return s.Run(t.Context(), domain.Box{I1: 2, J1: 4 + 4*s.comm.Rank()}, pass)
	})
	if slices.Contains(errs, nil) {
		t.Errorf("got %v", errs)
	}
}
