package netcdf

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestDeepIndexFindsEveryChunk(t *testing.T) {
	path, values := sample(t, NetCDF4, VarSpec{Name: "v", Type: store.Int16, Dims: dims(70, 139), Chunk: []int{1, 2}})
	a := arraysOf(t, path)["v"]
	chunks, direct := a.Layout().Locator.(*indexedChunks)
	if !direct {
		t.Fatalf("the storage %q does not test the walk", storageOf(a))
	}
	if level := contents(t, path)[chunks.stored.Address+5]; level < 2 {
		t.Fatalf("a root at level %d does not test the walk", level)
	}
	expectValues(t, a, values["v"], 3)
}
