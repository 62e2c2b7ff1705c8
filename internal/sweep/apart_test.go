package sweep

import (
	"errors"
	"math/rand/v2"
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
		if planFor(box, m, a, b).apart == 0 {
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
		if got := planFor(g.Box(), test.m, sources...).apart > 0; got != test.want {
			t.Errorf("with %s, whether the threads work apart is %v", test.name, got)
		}
	}
}

func TestADamagedChunkStopsThreadsThatWorkApart(t *testing.T) {
	g := domain.Grid{Nx: 128, Ny: 128, Nz: 4}
	s, m := newSource(t, g, 1, []int{1, 4, 8, 32}), machine{ranks: 1, threads: 2, room: ampleRoom}
	s.broken = true
	if planFor(g.Box(), m, s).apart == 0 {
		t.Fatal("the threads do not work apart")
	}
	ignore := func(*field.Reader, domain.Box, int, int) error { return nil }
	pass := EachSlab(s.fields(), func(domain.Box) int { return g.Nz }, ignore)
	errs := m.run(t, func(sweeper *Sweeper) error { return sweeper.Run(t.Context(), g.Box(), pass) })
	if !errors.Is(errs[0], store.ErrCorrupt) {
		t.Errorf("the error is %v", errs[0])
	}
}
