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
	a := arraysOf(t, path)["v"]
	chunks, direct := a.Layout().Locator.(*indexedChunks)
	if !direct {
		t.Fatalf("the storage %q does not test the walk", storageOf(a))
	}
	if level := contents(t, path)[chunks.root+5]; level < 2 {
		t.Fatalf("a root at level %d does not test the walk", level)
	}
	expectValues(t, a, values["v"], 3)
}

// An entry of a B-tree node points to a child, or to a chunk of 8 bytes.
type entry struct{ origin, address uint64 }

// node builds a B-tree node of a 1-D dataset.
func node(level byte, entries ...entry) []byte {
	data := append([]byte{'T', 'R', 'E', 'E', 1, level, byte(len(entries)), 0}, make([]byte, 16)...)
	for _, e := range entries {
		for _, word := range []uint64{8, e.origin, 0, e.address} {
			data = littleEndian.AppendUint64(data, word)
		}
	}
	return data
}

var (
	// The root's children are at bytes 88 and 144.
	soundTree = slices.Concat(node(1, entry{0, 88}, entry{4, 144}), node(0, entry{0, 10}), node(0, entry{4, 20}))

	senselessTrees = map[string][]byte{
		"its own child":      node(1, entry{0, 0}),
		"a child twice":      slices.Concat(node(1, entry{0, 88}, entry{4, 88}), node(0, entry{0, 10})),
		"an empty child":     slices.Concat(node(1, entry{0, 56}), node(0)),
		"falling keys":       node(0, entry{2, 0}, entry{0, 8}),
		"a key off the grid": node(0, entry{1, 0}),
		"data past the end":  node(0, entry{0, 49}),
		"cut short":          soundTree[:len(soundTree)-1],
		"no signature":       make([]byte, 100),
	}
)

func TestSenselessIndexIsRefused(t *testing.T) {
	read := func(tree []byte) (chunkIndex, error) {
		return readChunkIndex(bytes.NewReader(tree), int64(len(tree)), 0, []int{6}, []int{2})
	}
	want := chunkIndex{{number: 0, address: 10, bytes: 8}, {number: 2, address: 20, bytes: 8}}
	if index, err := read(soundTree); err != nil || !slices.Equal(index, want) {
		t.Errorf("a sound tree gives %v, %v", index, err)
	}
	for name, tree := range senselessTrees {
		if _, err := read(tree); !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzChunkIndexIsOrderedAndInsideTheFile(f *testing.F) {
	f.Add(soundTree, false)
	for _, tree := range senselessTrees {
		f.Add(tree, false)
	}
	f.Add(soundTree, true)
	f.Fuzz(func(t *testing.T, tree []byte, twoDims bool) {
		shape, chunkShape := []int{6}, []int{2}
		chunks := int64(3)
		if twoDims {
			shape, chunkShape = []int{5, 7}, []int{1, 4}
			chunks = 10
		}
		size := int64(len(tree))
		index, _ := readChunkIndex(bytes.NewReader(tree), size, 0, shape, chunkShape)
		last := int64(-1)
		for _, c := range index {
			if c.number <= last || c.number >= chunks || c.address < 0 || c.address+int64(c.bytes) > size {
				t.Fatalf("accepted %+v", index)
			}
			last = c.number
		}
	})
}

// objectHeaders returns a header of each version, whose layout message is in a continuation block at byte 64. It also
// returns a header that continues into itself.
func objectHeaders() (version1, version2, endless []byte) {
	// The layout has its root at byte 99, and chunks of 7 values of 4 bytes.
	layout := []byte{3, 2, 2, 99, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0}
	firstBlock := func(start []byte, nextAddress, nextSize uint64) []byte {
		block := littleEndian.AppendUint64(start, nextAddress)
		block = littleEndian.AppendUint64(block, nextSize)
		return append(block, make([]byte, 64-len(block))...)
	}
	start1 := []byte{1, 0, 2, 0, 1, 0, 0, 0, 24, 0, 0, 0, 0, 0, 0, 0, 0x10, 0, 16, 0, 0, 0, 0, 0}
	start2 := []byte("OHDR\x02\x00\x14\x10\x10\x00\x00")
	version1 = slices.Concat(firstBlock(start1, 64, 32), []byte{8, 0, 24, 0, 0, 0, 0, 0}, layout)
	version2 = slices.Concat(firstBlock(start2, 64, 36), []byte("OCHK\x08\x18\x00\x00"), layout, []byte("csum"))
	return version1, version2, firstBlock(start1, 16, 24)
}

func TestLayoutIsFoundInEitherVersionOfHeader(t *testing.T) {
	version1, version2, endless := objectHeaders()
	for _, header := range [][]byte{version1, version2} {
		root, chunk, ok := findChunkTree(bytes.NewReader(header), 0)
		if !ok || root != 99 || !slices.Equal(chunk, []int{7, 4}) {
			t.Errorf("%q gives %d, %v, %v", header[:4], root, chunk, ok)
		}
	}
	if _, _, ok := findChunkTree(bytes.NewReader(endless), 0); ok {
		t.Error("found a layout where there is none")
	}
}

func FuzzObjectHeaderGivesOnlyItsOwnBytes(f *testing.F) {
	version1, version2, endless := objectHeaders()
	f.Add(version1)
	f.Add(version2)
	f.Add(endless)
	f.Fuzz(func(t *testing.T, header []byte) {
		root, _, ok := findChunkTree(bytes.NewReader(header), 0)
		if ok && !bytes.Contains(header, littleEndian.AppendUint64(nil, uint64(root))) {
			t.Fatalf("the address %d is not in the header", root)
		}
	})
}
