package netcdf

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

func TestStacksOfChunksGiveTheStoredValues(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 1))
	shape := []int{2, 43, 31, 45}
	for _, chunk := range [][]int{{1, 1, 31, 45}, {1, 4, 16, 20}, {1, 1, 7, 45}} {
		d := dims(shape...)
		path, values := sample(t, NetCDF4,
			VarSpec{Name: "shuffled", Type: store.Float32, Dims: d, Chunk: chunk, Deflate: 1, Shuffle: true},
			VarSpec{Name: "swapped", Type: store.Float64, Dims: d, Chunk: chunk, Deflate: 1, BigEndian: true},
			VarSpec{Name: "summed", Type: store.Int16, Dims: d, Chunk: chunk, Shuffle: true, Checksum: true})
		for name, a := range arraysOf(t, path) {
			if stack := a.Granule(); stack[1] <= chunk[1] || !slices.Equal(stack[2:], chunk[2:]) {
				t.Errorf("%s: chunks of %v are read as %v", name, chunk, stack)
			}
			for range 20 {
				box, room := storetest.RandomBox(random, shape)
				storetest.ExpectBox[float64](t, &store.Reader{}, a, box, room, values[name])
			}
		}
	}
}

// The levels are written from the bottom up, some are alike, and some are never written.
func TestAStackMayHaveAnyChunks(t *testing.T) {
	const fill = -9
	levels := []float64{1, 2, 2, fill, 2, fill, fill, 3, 3, 3, 4}
	v := VarSpec{
		Name: "v", Type: store.Float32, Dims: dims(1, len(levels), 2, 3), Chunk: []int{1, 1, 2, 3}, Deflate: 1,
		BigEndian: true, Attrs: store.Attrs{"_FillValue": {Type: store.Float32, Numbers: []float64{fill}}},
	}
	path := filepath.Join(t.TempDir(), "a.nc")
	w, err := Create(path, NetCDF4, nil, []VarSpec{v})
	check(t, err)
	var want []float64
	for k, x := range slices.Backward(levels) {
		level := slices.Repeat([]float64{x}, 6)
		want = append(level, want...)
		if x != fill {
			w.Put("v", level, 0, k)
		}
	}
	check(t, w.Close())
	a := arraysOf(t, path)["v"]
	storetest.ExpectBox[float64](t, &store.Reader{}, a, a.All(), len(want), want)
}
