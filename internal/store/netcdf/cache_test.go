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
)

func TestReadersWorkConcurrently(t *testing.T) {
	d, chunk := dims(5, 9, 40), []int{2, 4, 33}
	path, values := sample(t, NetCDF4,
		VarSpec{Name: "flat", Type: store.Float32, Dims: d},
		VarSpec{Name: "plain", Type: store.Int16, Dims: d, Chunk: chunk},
		VarSpec{Name: "small", Type: store.Float32, Dims: d, Chunk: chunk, Deflate: 1, Shuffle: true},
		VarSpec{Name: "large", Type: store.Float64, Dims: d, Chunk: []int{3, 9, 40}, Deflate: 1},
		VarSpec{Name: "library", Type: store.Float64, Dims: d, Chunk: chunk, Checksum: true})
	all, cache, rng := mustArrays(t, path), &store.Cache{}, rand.New(rand.NewPCG(5, 6))
	readers := []*store.Reader{{Cache: cache}, {Cache: cache}, {Cache: cache}, {}}
	for range 20 {
		held, _ := anyBox(rng, all["flat"].Shape)
		missing := cache.Hold(slices.Concat(
			slices.Collect(all["small"].Granules(held)), slices.Collect(all["large"].Granules(held)), slices.Collect(all["library"].Granules(held))))
		var wg sync.WaitGroup
		for n, r := range readers[:3] {
			wg.Go(func() {
				for i := n; i < len(missing); i += 3 {
					if err := r.Load(missing[i]); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		for _, r := range readers {
			s, room := anyBox(rng, all["flat"].Shape)
			wg.Go(func() {
				for name, a := range all {
					expectBox[float64](t, r, a, s, room, values[name])
				}
			})
		}
		wg.Go(testPool.Close)
		wg.Wait()
	}
}

func TestHeldChunkIsDecodedOnce(t *testing.T) {
	path, values := sample(t, NetCDF4, VarSpec{Name: "v", Type: store.Float32, Dims: dims(4, 10), Chunk: []int{1, 10}, Deflate: 1})
	a, r := mustArrays(t, path)["v"], &store.Reader{Cache: &store.Cache{}}
	s, room := everything(a)
	chunks := slices.Collect(a.Granules(s))
	for _, c := range []struct{ hold, missing []store.Chunk }{
		{slices.Concat(chunks[:2], chunks[:2]), chunks[:2]}, {chunks[1:], chunks[2:]}, {chunks, chunks[:1]},
	} {
		missing := r.Cache.Hold(c.hold)
		if !slices.Equal(missing, c.missing) {
			t.Fatalf("%v are missing, want %v", missing, c.missing)
		}
		for _, chunk := range missing {
			check(t, r.Load(chunk))
		}
	}
	closeTestFiles()
	check(t, os.Remove(path))
	expectBox[float32](t, r, a, s, room, values["v"])
}

func TestFlippedByteInADeflatedChunkIsAnError(t *testing.T) {
	path, _ := sample(t, NetCDF4, VarSpec{Name: "v", Type: store.Float32, Dims: dims(50), Chunk: []int{50}, Deflate: 1, Shuffle: true})
	a, sound := mustArrays(t, path)["v"], contents(t, path)
	place, _, err := a.Layout().Decoder.(*indexedChunks).lookUp(slices.Collect(a.Granules(a.All()))[0])
	check(t, err)
	if !bytes.HasPrefix(sound[place.address:], []byte{0x78, 0x01}) {
		t.Fatal("no zlib stream starts at the chunk's address")
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	defer func() { check(t, f.Close()) }()
	for at := place.address; at < place.address+int64(place.bytes); at++ {
		_, err := f.WriteAt([]byte{^sound[at]}, at)
		check(t, err)
		err = readWhole(a)
		if expectError(t, err, path, "variable v"); !errors.Is(err, store.ErrCorrupt) {
			t.Fatalf("byte %d: %v", at, err)
		}
		_, err = f.WriteAt(sound[at:at+1], at)
		check(t, err)
	}
}
