//go:build unix

package netcdf

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

var directAndNot = []VarSpec{
	{Name: "direct", Type: store.Float32, Dims: dims(4), Chunk: []int{2}, Deflate: 1},
	{Name: "library", Type: store.Float32, Dims: dims(4), Chunk: []int{2}, Checksum: true},
}

// limit lowers a limit of this process, and returns what restores it.
func limit(t *testing.T, resource int, to uint64) (restore func()) {
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(resource, &usual))
	check(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: to, Max: usual.Max}))
	return func() { check(t, syscall.Setrlimit(resource, &usual)) }
}

func TestMoreFilesThanDescriptorsCanBeRead(t *testing.T) {
	path, values := sample(t, NetCDF4, directAndNot...)
	defer limit(t, syscall.RLIMIT_NOFILE, 256)()

	var tiles []map[string]*store.Array
	for n := range 300 {
		tile := filepath.Join(filepath.Dir(path), fmt.Sprintf("%d.nc", n))
		check(t, os.WriteFile(tile, contents(t, path), 0o600))
		tiles = append(tiles, mustArrays(t, tile))
	}
	for _, tile := range tiles {
		for name, a := range tile {
			expectValues(t, a, values[name], 0)
		}
	}
}

func TestLackOfDescriptorsIsNotBlamedOnTheFile(t *testing.T) {
	for name, format := range formats {
		path, _ := sample(t, format, VarSpec{Name: "v", Type: store.Float32, Dims: dims(4)})
		mustArrays(t, path) // Go takes descriptors of its own at first
		closeTestFiles()
		next, err := syscall.Dup(0)
		check(t, errors.Join(err, syscall.Close(next)))
		restore := limit(t, syscall.RLIMIT_NOFILE, uint64(next)+1) // one for us, and none for libnetcdf
		_, err = Open(path)
		if restore(); !errors.Is(err, syscall.EMFILE) || errors.Is(err, store.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFileThatAWriterHasLockedSaysSo(t *testing.T) {
	if os.Getenv("HDF5_USE_FILE_LOCKING") != "" {
		t.Skip("HDF5_USE_FILE_LOCKING is set")
	}
	path, _ := sample(t, NetCDF4, directAndNot...)
	writer, err := os.Open(path)
	check(t, err)
	check(t, syscall.Flock(int(writer.Fd()), syscall.LOCK_EX))
	_, err = Open(path)
	expectError(t, err, path, "open for writing")
	check(t, writer.Close())
	mustArrays(t, path)
}

func TestFileThatChangesIsNotReadByItsOldHeader(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"replaced": func(path string) error {
			return errors.Join(os.WriteFile(path+".new", contents(t, path), 0o600), os.Rename(path+".new", path))
		},
		"overwritten": func(path string) error {
			return errors.Join(os.WriteFile(path, contents(t, path), 0o600), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		},
	} {
		path, _ := sample(t, NetCDF4, directAndNot...)
		all := mustArrays(t, path)
		closeTestFiles()
		check(t, change(path))
		for _, a := range all {
			if err := readWhole(a); !errors.Is(err, store.ErrChanged) {
				t.Errorf("%s, %s: got %v", name, a.Name, err)
			}
		}
	}
}
