package netcdf

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestDeepIndexFindsEveryChunk(t *testing.T) {
	path, values := sample(t, NetCDF4, VarSpec{Name: "v", Type: store.Int16, Dims: dims(70, 139), Chunk: []int{1, 2}})
	a := mustArrays(t, path)["v"]
	if level := contents(t, path)[a.Layout().Locator.(*indexedChunks).root+5]; storageOf(a) != plain || level < 2 {
		t.Fatalf("storage %d with a root at level %d does not test the walk", storageOf(a), level)
	}
	expectValues(t, a, values["v"], 3)
}

// node builds a B-tree node of a 1-D dataset from pairs of an origin and an address.
func node(level byte, entries ...[2]uint64) []byte {
	b := append([]byte{'T', 'R', 'E', 'E', 1, level, byte(len(entries)), 0}, make([]byte, 16)...)
	for _, e := range entries {
		for _, word := range []uint64{8, e[0], 0, e[1]} {
			b = le.AppendUint64(b, word)
		}
	}
	return b
}

var (
	// The root's children are at bytes 88 and 144.
	soundTree     = slices.Concat(node(1, [2]uint64{0, 88}, [2]uint64{4, 144}), node(0, [2]uint64{0, 10}), node(0, [2]uint64{4, 20}))
	senselessTree = map[string][]byte{
		"its own child":      node(1, [2]uint64{0, 0}),
		"a child twice":      slices.Concat(node(1, [2]uint64{0, 88}, [2]uint64{4, 88}), node(0, [2]uint64{0, 10})),
		"an empty child":     slices.Concat(node(1, [2]uint64{0, 56}), node(0)),
		"falling keys":       node(0, [2]uint64{2, 0}, [2]uint64{0, 8}),
		"a key off the grid": node(0, [2]uint64{1, 0}),
		"data past the end":  node(0, [2]uint64{0, 49}),
		"cut short":          soundTree[:len(soundTree)-1],
		"no signature":       make([]byte, 100),
	}
)

func TestSenselessIndexIsRefused(t *testing.T) {
	read := func(b []byte) (chunkIndex, error) {
		return readChunkIndex(bytes.NewReader(b), int64(len(b)), 0, []int{6}, []int{2})
	}
	if index, err := read(soundTree); err != nil || !slices.Equal(index, chunkIndex{{0, 10, 8, 0}, {2, 20, 8, 0}}) {
		t.Errorf("a sound tree gives %v, %v", index, err)
	}
	for name, b := range senselessTree {
		if _, err := read(b); !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzChunkIndexIsOrderedAndInsideTheFile(f *testing.F) {
	f.Add(soundTree, false)
	for _, b := range senselessTree {
		f.Add(b, false)
	}
	f.Add(soundTree, true)
	f.Fuzz(func(t *testing.T, b []byte, twoDims bool) {
		shape, chunk, chunks := []int{6}, []int{2}, int64(3)
		if twoDims {
			shape, chunk, chunks = []int{5, 7}, []int{1, 4}, 10
		}
		index, _ := readChunkIndex(bytes.NewReader(b), int64(len(b)), 0, shape, chunk)
		last := int64(-1)
		for _, c := range index {
			if c.number <= last || c.number >= chunks || c.address < 0 || c.address+int64(c.bytes) > int64(len(b)) {
				t.Fatalf("accepted %+v", index)
			}
			last = c.number
		}
	})
}

// objectHeaders returns both versions of header, each with its layout in a
// continuation block at byte 64, and one that continues into itself.
func objectHeaders() (old, modern, endless []byte) {
	layout := []byte{3, 2, 2, 99, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0}
	first := func(head []byte, next, size uint64) []byte {
		b := le.AppendUint64(le.AppendUint64(head, next), size)
		return append(b, make([]byte, 64-len(b))...)
	}
	oldHead := []byte{1, 0, 2, 0, 1, 0, 0, 0, 24, 0, 0, 0, 0, 0, 0, 0, 0x10, 0, 16, 0, 0, 0, 0, 0}
	old = slices.Concat(first(oldHead, 64, 32), []byte{8, 0, 24, 0, 0, 0, 0, 0}, layout)
	modern = slices.Concat(first([]byte("OHDR\x02\x00\x14\x10\x10\x00\x00"), 64, 36), []byte("OCHK\x08\x18\x00\x00"), layout, []byte("csum"))
	return old, modern, first(oldHead, 16, 24)
}

func TestLayoutIsFoundInEitherVersionOfHeader(t *testing.T) {
	old, modern, endless := objectHeaders()
	for _, b := range [][]byte{old, modern} {
		if root, chunk, ok := findChunkTree(bytes.NewReader(b), 0); !ok || root != 99 || !slices.Equal(chunk, []int{7, 4}) {
			t.Errorf("%q gives %d, %v, %v", b[:4], root, chunk, ok)
		}
	}
	if _, _, ok := findChunkTree(bytes.NewReader(endless), 0); ok {
		t.Error("found a layout where there is none")
	}
}

func FuzzObjectHeaderGivesOnlyItsOwnBytes(f *testing.F) {
	old, modern, endless := objectHeaders()
	f.Add(old)
	f.Add(modern)
	f.Add(endless)
	f.Fuzz(func(t *testing.T, b []byte) {
		if root, _, ok := findChunkTree(bytes.NewReader(b), 0); ok && !bytes.Contains(b, le.AppendUint64(nil, uint64(root))) {
			t.Fatalf("the address %d is not in the header", root)
		}
	})
}
