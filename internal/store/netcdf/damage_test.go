package netcdf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// damagedCopies yields a file with each sector set to zero, with some bytes changed, and cut short.
func damagedCopies(sound []byte, flips int) iter.Seq2[string, []byte] {
	const sectorBytes = 512
	return func(yield func(string, []byte) bool) {
		for at := 0; at < len(sound); at += sectorBytes {
			data := slices.Clone(sound)
			clear(data[at:min(at+sectorBytes, len(data))])
			if !yield(fmt.Sprint("zeros from byte ", at), data) {
				return
			}
		}
		random := rand.New(rand.NewPCG(7, uint64(len(sound))))
		for n := range flips {
			data := slices.Clone(sound)
			at, mask := random.IntN(len(data)), []byte{1 << random.IntN(8), 0xff}[n%2]
			data[at] ^= mask
			how := fmt.Sprintf("byte %d changed by %#x", at, mask)
			if n%20 == 0 {
				how, data = fmt.Sprint("cut at byte ", at), data[:at]
			}
			if !yield(how, data) {
				return
			}
		}
	}
}

// readEverything reads the header of a file and the values of all its variables that are not very large.
func readEverything(path string) error {
	const mostValues = 1 << 22
	pool := store.NewPool()
	defer pool.Close()
	dataset, err := Format().Open(path, pool)
	if err != nil {
		return err
	}
	vars := slices.Clone(dataset.Vars)
	for _, g := range dataset.Groups {
		vars = append(vars, g.Vars...)
	}
	var first error
	for _, v := range vars {
		if !v.Type.Numeric() || store.Product(v.Shape()...) > mostValues {
			continue
		}
		a, err := v.Array()
		if err == nil && store.Product(a.Chunking()...) <= 4*mostValues {
			err = readWhole(a)
		}
		first = cmp.Or(first, err)
	}
	return cmp.Or(first, dataset.Close())
}

// A hang or a crash ends the whole test program. HSBDIAG_DAMAGE names further files by a pattern, and HSBDIAG_FLIPS
// gives the number of changed copies of each.
func TestDamagedFileGivesAnErrorThatNamesItOrIsRead(t *testing.T) {
	flips, err := strconv.Atoi(cmp.Or(os.Getenv("HSBDIAG_FLIPS"), "150"))
	check(t, err)
	paths, err := filepath.Glob(os.Getenv("HSBDIAG_DAMAGE"))
	check(t, err)
	if len(paths) == 0 {
		for _, name := range []string{
			"earliest", "hdf5_2", "headers", "h5netcdf", "filters_netcdf", "filters_builtin", "shared_messages",
		} {
			paths = append(paths, filepath.Join("testdata", name+".nc"))
		}
	}
	copyPath := filepath.Join(t.TempDir(), "damaged.nc")
	for _, path := range paths {
		var tried, refused int
		for how, data := range damagedCopies(contents(t, path), flips) {
			check(t, os.WriteFile(copyPath, data, 0o600))
			tried++
			if err := readEverything(copyPath); err != nil {
				refused++
				expectError(t, fmt.Errorf("%s, %s: %w", path, how, err), copyPath)
			}
		}
		t.Logf("%s: %d of %d damaged copies were refused", path, refused, tried)
		if refused == 0 {
			t.Errorf("%s: no damage was seen", path)
		}
		check(t, readEverything("testdata/earliest.nc"))
	}
}

// HDF5 itself loops for ever on an object of the global heap whose index and size are both 0.
func TestZerosInTheGlobalHeapAreAnError(t *testing.T) {
	path, _ := sample(t, NetCDF4, VarSpec{Name: "v", Type: store.Float32, Dims: dims(2, 3, 4)})
	sound := contents(t, path)
	const prefixBytes, objectBytes = 16, 24
	heap := bytes.Index(sound, []byte("GCOL"))
	for object := range 4 { // The fourth is the free space.
		data := slices.Clone(sound)
		clear(data[heap+prefixBytes+object*objectBytes:][:512])
		check(t, os.WriteFile(path, data, 0o600))
		_, err := Open(path)
		expectError(t, err, path, "global heap")
		if !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("object %d: got %v", object, err)
		}
	}
}
