//go:build unix

package netcdf

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// directAndLibrary has one variable that is read directly, and one that can be left to HDF5.
var directAndLibrary = []VarSpec{
	{Name: "direct", Type: store.Float32, Dims: dims(4), Chunk: []int{2}, Deflate: 1},
	{Name: "library", Type: store.Float32, Dims: dims(4), Chunk: []int{2}, Checksum: true},
}

// lowerLimit lowers a limit of this process, and returns a function that restores it.
func lowerLimit(t *testing.T, resource int, to uint64) (restore func()) {
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(resource, &usual))
	check(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: to, Max: usual.Max}))
	return func() { check(t, syscall.Setrlimit(resource, &usual)) }
}

// descriptorsFor counts the descriptors that this process has open on a file.
func descriptorsFor(t *testing.T, path string) (count int) {
	var file, open syscall.Stat_t
	check(t, syscall.Stat(path, &file))
	for descriptor := range 1024 {
		if err := syscall.Fstat(descriptor, &open); err == nil && open.Dev == file.Dev && open.Ino == file.Ino {
			count++
		}
	}
	return count
}

func TestTwoRunsReadMoreFilesThanThereAreDescriptors(t *testing.T) {
	leaveChecksumsToLibrary(t)
	path, values := sample(t, NetCDF4, directAndLibrary...)
	defer lowerLimit(t, syscall.RLIMIT_NOFILE, 256)()

	pools := []*store.Pool{newPool(t), newPool(t)}
	var tiles []map[string]*store.Array
	for n := range 600 {
		tile := filepath.Join(filepath.Dir(path), fmt.Sprintf("%d.nc", n))
		check(t, os.WriteFile(tile, contents(t, path), 0o600))
		tiles = append(tiles, arraysIn(t, pools[n%2], tile))
	}
	for _, tile := range tiles {
		for name, a := range tile {
			expectValues(t, a, values[name], 0)
		}
	}
}

func TestClosingOneRunLeavesTheFilesOfAnother(t *testing.T) {
	leaveChecksumsToLibrary(t)
	pools := []*store.Pool{newPool(t), newPool(t)}
	var paths []string
	for _, pool := range pools {
		path, _ := sample(t, NetCDF4, directAndLibrary...)
		paths = append(paths, path)
		for _, a := range arraysIn(t, pool, path) {
			check(t, readWhole(a))
		}
	}
	pools[0].Close()
	// The pool has one descriptor, and HDF5 has another.
	if closed, open := descriptorsFor(t, paths[0]), descriptorsFor(t, paths[1]); closed != 0 || open != 2 {
		t.Errorf("the closed run has %d descriptors and the open one has %d, want 0 and 2", closed, open)
	}
}

func TestSingleFileLeavesNoDescriptorOpen(t *testing.T) {
	leaveChecksumsToLibrary(t)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // The collector would close a forgotten file.
	path, values := sample(t, NetCDF4, directAndLibrary...)
	expectNone := func(when string) {
		t.Helper()
		if count := descriptorsFor(t, path); count != 0 {
			t.Errorf("%d descriptors are open %s", count, when)
		}
	}
	dataset, err := Open(path)
	check(t, err)
	var arrays []*store.Array
	for _, v := range dataset.Vars {
		a, err := v.Array()
		check(t, err)
		check(t, readWhole(a))
		arrays = append(arrays, a)
	}
	check(t, dataset.Close())
	expectNone("after Close")

	for _, a := range arrays {
		expectValues(t, a, values[a.Name], 2)
	}
	expectNone("after reading the arrays of a closed dataset")

	check(t, os.Truncate(path, 100))
	_, err = Open(path)
	expectError(t, err, path)
	expectNone("after Open has failed")
}

func TestLackOfDescriptorsIsNotBlamedOnTheFile(t *testing.T) {
	for name, kind := range kinds {
		path, _ := sample(t, kind, VarSpec{Name: "v", Type: store.Float32, Dims: dims(4)})
		pool := store.NewPool()
		arraysIn(t, pool, path) // Go takes descriptors of its own when it first opens a file.
		pool.Close()

		next, err := syscall.Dup(0)
		check(t, err)
		check(t, syscall.Close(next))
		if kind != NetCDF4 {
			next++ // This leaves one descriptor for the pool, and none for libnetcdf.
		}
		restore := lowerLimit(t, syscall.RLIMIT_NOFILE, uint64(next))
		_, err = Open(path)
		restore()
		if !errors.Is(err, syscall.EMFILE) || errors.Is(err, store.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFileThatAWriterHasLockedSaysSo(t *testing.T) {
	if os.Getenv("HDF5_USE_FILE_LOCKING") != "" {
		t.Skip("HDF5_USE_FILE_LOCKING is set")
	}
	path, _ := sample(t, NetCDF4, directAndLibrary...)
	writer, err := os.Open(path)
	check(t, err)
	check(t, syscall.Flock(int(writer.Fd()), syscall.LOCK_EX))
	_, err = Open(path)
	expectError(t, err, path, "open for writing")
	check(t, writer.Close())
	arraysOf(t, path)
}

func TestFileThatChangesIsNotReadByItsOldHeader(t *testing.T) {
	leaveChecksumsToLibrary(t)
	for name, change := range map[string]func(path string){
		"replaced": func(path string) {
			check(t, os.WriteFile(path+".new", contents(t, path), 0o600))
			check(t, os.Rename(path+".new", path))
		},
		"overwritten": func(path string) {
			check(t, os.WriteFile(path, contents(t, path), 0o600))
			check(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		},
	} {
		path, _ := sample(t, NetCDF4, directAndLibrary...)
		pool := store.NewPool()
		arrays := arraysIn(t, pool, path)
		pool.Close()
		change(path)
		for _, a := range arrays {
			if err := readWhole(a); !errors.Is(err, store.ErrChanged) {
				t.Errorf("%s, %s: got %v", name, a.Name, err)
			}
		}
	}
}
