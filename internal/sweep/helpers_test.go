package sweep

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A source is a variable in memory that counts how often each of its chunks is decoded.
type source struct {
	*field.Variable
	layout store.Layout
	broken bool // whether the chunks of its last row cannot be decoded

	mu      sync.Mutex
	decoded map[int64]int // by the number of the chunk
}

// newSource stores some records on a grid. The chunks are along t, z, y and x, or nil.
// Unless values are given, the cells hold 1, 2, 3 and so on.
func newSource(t *testing.T, g domain.Grid, records int, chunks []int, values ...float64) *source {
	t.Helper()
	for len(values) < records*g.Cells() {
		values = append(values, float64(len(values)+1))
	}
	dims := []store.Dim{
		{Name: "t", Len: records}, {Name: "z", Len: g.Nz}, {Name: "y", Len: g.Ny}, {Name: "x", Len: g.Nx},
	}
	stored, err := inmemory.New("a.nc", nil,
		inmemory.Variable{Name: "v", Type: store.Float32, Dims: dims, Values: values, Chunks: chunks})
	if err != nil {
		t.Fatal(err)
	}
	array, err := stored.Vars[0].Array()
	if err != nil {
		t.Fatal(err)
	}
	s := &source{layout: array.Layout(), decoded: map[int64]int{}}
	counted := store.NewDataset("a.nc", nil, nil, []*store.Var{{Name: "v", Type: store.Float32, Dims: dims}}, s)
	s.Variable, err = field.NewScanner(counted, nil, "").Variable(counted.Vars[0], true)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *source) Attrs(*store.Var) (store.Attrs, error) { return nil, nil }
func (s *source) Close() error                          { return nil }

func (s *source) Layout(*store.Var) (store.Layout, error) {
	layout := s.layout
	if layout.Decoder != nil {
		layout.Decoder = s
	}
	return layout, nil
}

func (s *source) Decode(chunk store.Chunk, block *store.Block, scratch *[]byte) error {
	s.mu.Lock()
	s.decoded[chunk.Number()]++
	s.mu.Unlock()
	if start, count := chunk.Box(); s.broken && start[2]+count[2] == s.Grid.Ny {
		return store.Corruptf("a chunk is damaged")
	}
	return s.layout.Decoder.Decode(chunk, block, scratch)
}

func (s *source) fields() (fields []field.Field) {
	for record := range s.Records {
		fields = append(fields, s.Field(record))
	}
	return fields
}

func randomChunks(random *rand.Rand, g domain.Grid, records int) []int {
	return []int{1 + random.IntN(records), 1 + random.IntN(g.Nz), 1 + random.IntN(g.Ny), 1 + random.IntN(g.Nx)}
}

// A machine is what a sweep runs on.
type machine struct {
	ranks, threads int
	room           int // [bytes]
}

const ampleRoom = 256 * memory.MiB

func (m machine) String() string {
	return fmt.Sprintf("%d ranks with %d threads and %d bytes", m.ranks, m.threads, m.room)
}

// run gives each rank a sweeper, and returns the error of each.
func (m machine) run(t *testing.T, body func(s *Sweeper) error) []error {
	t.Helper()
	errs := make([]error, m.ranks)
	err := mpp.Run(m.ranks, func(comm mpp.Comm) error {
		account := new(memory.Account)
		if err := account.Reserve(max(0, account.Room()-m.room)); err != nil {
			return err
		}
		errs[comm.Rank()] = body(New(comm, m.threads, account))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return errs
}

func (m machine) mustRun(t *testing.T, body func(s *Sweeper) error) {
	t.Helper()
	for rank, err := range m.run(t, body) {
		if err != nil {
			t.Fatalf("on %v, rank %d: %v", m, rank, err)
		}
	}
}
