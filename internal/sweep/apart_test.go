package sweep

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

// planFor returns the schedule for the first records of some sources.
func planFor(box domain.Box, m machine, sources ...*source) schedule {
	passes := make([]Pass, sources[0].Records)
	for record := range passes {
		for _, s := range sources {
			passes[record].Fields = append(passes[record].Fields, s.Field(record))
		}
	}
	return newSchedule(box, passes, chunkingOf(passes[0].Fields), m.threads, m.room, false)
}

func TestThreadsThatWorkApartDecodeEachChunkOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	const trials = 60
	apart := 0
	for range trials {
		g := domain.Grid{Nx: 130 + random.IntN(40), Ny: 90 + random.IntN(30), Nz: 1 + random.IntN(9)}
		records, rows, columns := 1+random.IntN(3), 1+random.IntN(6), 1+random.IntN(12)
		a := newSource(t, g, records, []int{1 + random.IntN(records), 1 + random.IntN(g.Nz), 2 * rows, 2 * columns})
		// The chunks of the second source lie within those of the first, or else across them.
		across := random.IntN(4) / 3
		b := newSource(t, g, records, []int{1, 1 + random.IntN(g.Nz), rows + across, columns})
		m := machine{ranks: 1, threads: 1 + random.IntN(3), room: ampleRoom}
		box := g.Box()
		if random.IntN(2) == 0 {
			box.I0, box.J0 = random.IntN(10), random.IntN(10)
		}
		if !planFor(box, m, a, b).isApart {
			continue
		}
		apart++
		checkSweep(t, m, box, randomSlope(random, g), a, b)
		wantDecodedOnce(t, m, a, b)
	}
	if apart < trials/2 || apart == trials {
		t.Errorf("the threads work apart in %d of %d trials, so one of the two ways is hardly tested", apart, trials)
	}
}

func TestThreadsWorkApartOnlyOnManySmallBlocks(t *testing.T) {
	g := domain.Grid{Nx: 128, Ny: 128, Nz: 8}
	small, rows := []int{1, 8, 8, 32}, []int{1, 8, 1, 128}
	usual := machine{threads: 2, room: ampleRoom}
	for _, test := range []struct {
		name   string
		m      machine
		chunks [][]int
		want   bool
	}{
		{"small chunks", usual, [][]int{small, small}, true},
		{"small chunks, and a field that is not compressed", usual, [][]int{small, nil}, true},
		{"nothing compressed", usual, [][]int{nil}, false},
		{"a level to a chunk", usual, [][]int{{1, 1, 128, 128}}, false},
		{"a field whose chunks cross the blocks", usual, [][]int{small, rows}, false},
		{"too few blocks for the threads", machine{threads: 12, room: ampleRoom}, [][]int{small}, false},
		{"too little room", machine{threads: 1, room: 2*memory.MiB + 64<<10}, [][]int{small}, false},
	} {
		var sources []*source
		for _, chunks := range test.chunks {
			sources = append(sources, newSource(t, g, 1, chunks))
		}
		if got := planFor(g.Box(), test.m, sources...).isApart; got != test.want {
			t.Errorf("with %s, whether the threads work apart is %v", test.name, got)
		}
	}
}

// sweepApart runs a pass over each list of fields, on two threads that work apart on the first.
func sweepApart(t *testing.T, visit func(pass int, box domain.Box) error, lists ...[]field.Field) error {
	t.Helper()
	g, m := lists[0][0].Var.Grid, machine{ranks: 1, threads: 2, room: ampleRoom}
	passes := make([]Pass, len(lists))
	for n, fields := range lists {
		slab := func(_ *field.Reader, box domain.Box, _, _ int) error { return visit(n, box) }
		passes[n] = EachSlab(fields, func(domain.Box) int { return g.Nz }, slab)
	}
	if !newSchedule(g.Box(), passes, chunkingOf(lists[0]), m.threads, m.room, false).isApart {
		t.Fatal("the threads do not work apart")
	}
	return m.run(t, func(s *Sweeper) error { return s.Run(t.Context(), g.Box(), passes...) })[0]
}

func visitNothing(int, domain.Box) error { return nil }

func TestAConstantFieldIsDecodedOnceForSeveralRecords(t *testing.T) {
	g, chunks := domain.Grid{Nx: 128, Ny: 128, Nz: 9}, []int{1, 1, 8, 32}
	tracer, constant := newSource(t, g, 3, chunks), newSource(t, g, 1, chunks)
	var lists [][]field.Field
	for _, f := range tracer.fields() {
		lists = append(lists, []field.Field{f, constant.Field(0)})
	}
	if err := sweepApart(t, visitNothing, lists...); err != nil {
		t.Fatal(err)
	}
	wantDecodedOnce(t, machine{}, tracer, constant)
}

func TestALaterFileMayHaveSeveralRecordsInAChunk(t *testing.T) {
	g := domain.Grid{Nx: 128, Ny: 128, Nz: 9}
	early, late := newSource(t, g, 2, []int{1, 1, 8, 32}), newSource(t, g, 3, []int{3, 1, 8, 32})
	lists := slices.Collect(slices.Chunk(append(early.fields(), late.fields()...), 1))
	if err := sweepApart(t, visitNothing, lists...); err != nil {
		t.Fatal(err)
	}
	wantDecodedOnce(t, machine{}, early, late)
}

func TestThreadsThatWorkApartNameTheEarliestPassThatFails(t *testing.T) {
	g := domain.Grid{Nx: 128, Ny: 128, Nz: 2}
	s := newSource(t, g, 4, []int{1, 2, 8, 32})
	spreadFromTheNorth := func(pass int, box domain.Box) error {
		if pass == 3 || pass > 0 && box.Contains(127, 127) {
			return fmt.Errorf("pass %d", pass)
		}
		return nil
	}
	err := sweepApart(t, spreadFromTheNorth, slices.Collect(slices.Chunk(s.fields(), 1))...)
	if err == nil || err.Error() != "pass 1" {
		t.Errorf("the error is %v", err)
	}
}

func TestADamagedChunkStopsThreadsThatWorkApart(t *testing.T) {
	s := newSource(t, domain.Grid{Nx: 128, Ny: 128, Nz: 4}, 1, []int{1, 4, 8, 32})
	s.broken = true
	if err := sweepApart(t, visitNothing, s.fields()); !errors.Is(err, store.ErrCorrupt) {
		t.Errorf("the error is %v", err)
	}
}
