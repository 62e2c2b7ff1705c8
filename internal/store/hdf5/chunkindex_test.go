package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// readTree reads a version 1 B-tree that starts a file.
func readTree(tree []byte, shape, chunk []int) (ChunkIndex, error) {
	d := Dataset{
		Space: Space{Shape: shape}, Type: Type{Size: 4}, Storage: Chunked, Chunk: chunk,
		geometry: geometry{size: int64(len(tree)), addressBytes: 8, lengthBytes: 8},
	}
	return d.ReadIndex(bytes.NewReader(tree), shape)
}

// An entry of a B-tree node points to a child, or to a chunk of 8 bytes.
type entry struct{ origin, address uint64 }

// node builds a B-tree node of a 1-D dataset.
func node(level byte, entries ...entry) []byte {
	data := append([]byte{'T', 'R', 'E', 'E', 1, level, byte(len(entries)), 0}, make([]byte, 16)...)
	for _, e := range entries {
		for _, word := range []uint64{8, e.origin, 0, e.address} {
			data = binary.LittleEndian.AppendUint64(data, word)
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
		"falling keys":       node(0, entry{2, 16}, entry{0, 8}),
		"a key off the grid": node(0, entry{1, 8}),
		"data past the end":  node(0, entry{0, 49}),
		"overlapping chunks": node(0, entry{0, 10}, entry{2, 17}),
		"cut short":          soundTree[:len(soundTree)-1],
		"no signature":       make([]byte, 100),
	}
)

func TestSenselessIndexIsRefused(t *testing.T) {
	read := func(tree []byte) (ChunkIndex, error) { return readTree(tree, []int{6}, []int{2}) }
	want := ChunkIndex{{Number: 0, Address: 10, Bytes: 8}, {Number: 2, Address: 20, Bytes: 8}}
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
		index, _ := readTree(tree, shape, chunkShape)
		last := int64(-1)
		for _, c := range index {
			if c.Number <= last || c.Number >= chunks || c.Address < 0 || c.Address+int64(c.Bytes) > size {
				t.Fatalf("accepted %+v", index)
			}
			last = c.Number
		}
	})
}
