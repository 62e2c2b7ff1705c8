package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// The values are those that the hash's author gives with it.
func TestLookup3GivesItsPublishedValues(t *testing.T) {
	for text, want := range map[string]uint32{"": 0xdeadbeef, "Four score and seven years ago": 0x17770551} {
		if got := lookup3([]byte(text)); got != want {
			t.Errorf("%q gives %#x, want %#x", text, got, want)
		}
	}
}

// For n words that are all w, the sums are n w and n (n + 1) w / 2. HDF5 writes a multiple of 65535 as 65535.
func TestFletcher32OfEqualWordsHasItsClosedForm(t *testing.T) {
	const n, w = 100000, 0x0102
	for word, want := range map[[2]byte]uint32{
		{0, 0}: 0, {0xff, 0xff}: 0xffffffff, {1, 2}: n*(n+1)/2*w%0xffff<<16 | n*w%0xffff,
	} {
		if got := Fletcher32(bytes.Repeat(word[:], n)); got != want {
			t.Errorf("%v gives %#x, want %#x", word, got, want)
		}
	}
}

func TestHeaderThatContinuesIntoItselfIsRefused(t *testing.T) {
	start := []byte{1, 0, 2, 0, 1, 0, 0, 0, 24, 0, 0, 0, 0, 0, 0, 0, messageContinuation, 0, 16, 0, 0, 0, 0, 0}
	endless := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(start, 16), 24)
	r := &reader{
		geometry: geometry{size: int64(len(endless)), addressBytes: 8, lengthBytes: 8}, input: bytes.NewReader(endless),
	}
	r.readHeader(0)
	if !errors.Is(r.err, store.ErrCorrupt) {
		t.Errorf("got %v", r.err)
	}
}

// A failingDisk gives the first bytes of a file, and an error for the rest.
type failingDisk []byte

func (d failingDisk) ReadAt(dst []byte, at int64) (int, error) {
	if at > 0 {
		return 0, os.ErrDeadlineExceeded
	}
	return copy(dst, d), nil
}

func TestFailureOfTheDiskIsNotBlamedOnTheFile(t *testing.T) {
	data, err := os.ReadFile("../netcdf/testdata/hdf5_2.nc")
	if err != nil {
		t.Fatal(err)
	}
	f, err := Open(failingDisk(data), int64(len(data)))
	if err == nil {
		_, err = f.Object(f.Root)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, store.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func FuzzAnyFileGivesAnErrorOrPlacesInsideIt(f *testing.F) {
	paths, err := filepath.Glob("../netcdf/testdata/*.nc")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		input := bytes.NewReader(data)
		file, err := Open(input, input.Size())
		if err != nil {
			return
		}
		addresses := []int64{file.Root}
		for n := 0; n < len(addresses); n++ {
			o, err := file.Object(addresses[n])
			if err != nil {
				return
			}
			for _, link := range o.Links {
				if link.Address != NoAddress && !slices.Contains(addresses, link.Address) {
					addresses = append(addresses, link.Address)
				}
			}
			if o.Dataset == nil || o.Dataset.Storage != Chunked {
				continue
			}
			index, _ := o.Dataset.ReadIndex(input, o.Dataset.Shape) // An error comes with no chunks.
			for _, c := range index {
				if c.Address < 0 || c.Address+int64(c.Bytes) > input.Size() {
					t.Fatalf("accepted %+v", c)
				}
			}
		}
	})
}
