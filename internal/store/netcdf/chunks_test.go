package netcdf

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

// The readers mix every storage in one cache, and the pool is closed while they read.
func TestReadersWorkConcurrently(t *testing.T) {
	leaveChecksumsToLibrary(t)
	shape, chunk := []int{5, 9, 40}, []int{2, 4, 33}
	d := dims(shape...)
	path, values := sample(t, NetCDF4,
		VarSpec{Name: "flat", Type: store.Float32, Dims: d},
		VarSpec{Name: "raw", Type: store.Int16, Dims: d, Chunk: chunk},
		VarSpec{Name: "small", Type: store.Float32, Dims: d, Chunk: chunk, Deflate: 1, Shuffle: true},
		VarSpec{Name: "large", Type: store.Float64, Dims: d, Chunk: []int{3, 9, 40}, Deflate: 1},
		VarSpec{Name: "library", Type: store.Float64, Dims: d, Chunk: chunk, Checksum: true})
	cache := &store.Cache{}
	readers := []*store.Reader{{Cache: cache}, {Cache: cache}, {Cache: cache}, {}}
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		pool := store.NewPool()
		arrays := arraysIn(t, pool, path)
		held, _ := storetest.RandomBox(random, shape)
		var chunks []store.Chunk
		for _, a := range arrays {
			chunks = slices.AppendSeq(chunks, a.Granules(held))
		}
		storetest.LoadConcurrently(t, readers[:3], cache.Hold(chunks))

		var group sync.WaitGroup
		for _, r := range readers {
			box, room := storetest.RandomBox(random, shape)
			group.Go(func() {
				for name, a := range arrays {
					storetest.ExpectBox[float64](t, r, a, box, room, values[name])
				}
			})
		}
		group.Go(pool.Close)
		group.Wait()
	}
}

func TestHeldChunksAreReadWithoutTheFile(t *testing.T) {
	v := VarSpec{Name: "v", Type: store.Float32, Dims: dims(4, 10), Chunk: []int{1, 10}, Deflate: 1}
	path, values := sample(t, NetCDF4, v)
	pool := store.NewPool()
	a := arraysIn(t, pool, path)["v"]
	r := &store.Reader{Cache: &store.Cache{}}
	for _, chunk := range r.Cache.Hold(slices.Collect(a.Granules(a.All()))) {
		check(t, r.Load(chunk))
	}
	pool.Close()
	check(t, os.Remove(path))
	storetest.ExpectBox[float32](t, r, a, a.All(), len(values["v"]), values["v"])
}

func TestFlippedByteInADeflatedChunkIsAnError(t *testing.T) {
	v := VarSpec{Name: "v", Type: store.Float32, Dims: dims(50), Chunk: []int{50}, Deflate: 1, Shuffle: true}
	path, _ := sample(t, NetCDF4, v)
	a := arraysOf(t, path)["v"]
	onlyChunk := slices.Collect(a.Granules(a.All()))[0]
	place, _, err := a.Layout().Decoder.(*indexedChunks).lookUp(onlyChunk.Number())
	check(t, err)
	sound := contents(t, path)
	if !bytes.HasPrefix(sound[place.Address:], []byte{0x78, 0x01}) {
		t.Fatal("no zlib stream starts at the chunk's address")
	}

	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	defer func() { check(t, f.Close()) }()
	for at := place.Address; at < place.Address+int64(place.Bytes); at++ {
		_, err := f.WriteAt([]byte{^sound[at]}, at)
		check(t, err)
		err = readWhole(a)
		expectError(t, err, path, "variable v")
		if !errors.Is(err, store.ErrCorrupt) {
			t.Fatalf("byte %d: %v", at, err)
		}
		_, err = f.WriteAt(sound[at:at+1], at)
		check(t, err)
	}
}
