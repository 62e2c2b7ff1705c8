package store_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

// A spyDecoder notes the capacity of the buffer that it is given, and fails when it is told to.
type spyDecoder struct {
	store.ChunkDecoder
	capacity int
	err      error
}

func (s *spyDecoder) Decode(c store.Chunk, block *store.Block, scratch *[]byte) error {
	s.capacity = cap(block.Data)
	if s.err != nil {
		return s.err
	}
	return s.ChunkDecoder.Decode(c, block, scratch)
}

// spiedArray returns an array of two chunks, and its decoder.
func spiedArray(t *testing.T, chunkLength int) (*store.Array, *spyDecoder) {
	dataset, layouts := writeRaw(t, newPool(t), shuffledChunks, noise([]int{2 * chunkLength}, []int{chunkLength}))
	spy := &spyDecoder{ChunkDecoder: layouts[0].Decoder}
	layouts[0].Decoder = spy
	a, err := dataset.Var("v").Array()
	check(t, err)
	return a, spy
}

func chunksOf(a *store.Array) []store.Chunk { return slices.Collect(a.Granules(a.All())) }

func TestLargestChunkComesFirstAndGetsTheLargestSpareBuffer(t *testing.T) {
	small, smallSpy := spiedArray(t, 10)
	large, largeSpy := spiedArray(t, 1000)
	r := &store.Reader{Cache: &store.Cache{}}
	for n := range 2 {
		smallChunk, largeChunk := chunksOf(small)[n], chunksOf(large)[n]
		missing := r.Cache.Hold([]store.Chunk{smallChunk, largeChunk})
		if !slices.Equal(missing, []store.Chunk{largeChunk, smallChunk}) {
			t.Fatalf("the missing chunks are %v", missing)
		}
		storetest.LoadConcurrently(t, []*store.Reader{r}, missing)
	}
	if smallSpy.capacity < 40 || smallSpy.capacity >= 4000 || largeSpy.capacity < 4000 {
		t.Errorf("chunks of 40 and 4000 bytes got buffers of %d and %d", smallSpy.capacity, largeSpy.capacity)
	}
}

func TestChunkThatFailedIsNotKept(t *testing.T) {
	a, spy := spiedArray(t, 10)
	r := &store.Reader{Cache: &store.Cache{}}
	spy.err = errors.New("no luck")
	for _, chunk := range r.Cache.Hold(chunksOf(a)) {
		storetest.ExpectError(t, r.Load(chunk), a.Path, "variable v", "no luck")
	}
	for range 2 {
		storetest.ExpectError(t, readAll(r, a), a.Path, "variable v", "no luck")
	}
	if missing := r.Cache.Hold(chunksOf(a)); len(missing) != 2 {
		t.Errorf("%d chunks are missing, want 2", len(missing))
	}
	spy.err = nil
	check(t, readAll(r, a))
}

func TestReaderWithoutACacheKeepsItsLastChunk(t *testing.T) {
	pool := newPool(t)
	a := writeArray(t, pool, shuffledChunks, noise([]int{6}, []int{6}))
	r := &store.Reader{}
	check(t, readAll(r, a))
	check(t, readAll(r, a))
	if chunks, bytes := pool.ChunksDecoded(), pool.BytesRead(); chunks != 1 || bytes != 24 {
		t.Errorf("%d chunks were decoded and %d bytes were read, want 1 and 24", chunks, bytes)
	}
}
