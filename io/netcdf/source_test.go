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
)

var directAndNot = []VarSpec{
	{Name: "direct", Type: Float32, Dims: dims(4), Chunk: []int{2}, Deflate: 1},
	{Name: "library", Type: Float32, Dims: dims(4), Chunk: []int{2}, Checksum: true},
}

func TestMoreFilesThanDescriptorsCanBeRead(t *testing.T) {
	path, values := sample(t, NetCDF4, directAndNot...)
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: usual.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }()

	var tiles []map[string]*Array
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
		Release()
		check(t, change(path))
		for _, a := range all {
			if err := readWhole(a); !errors.Is(err, errChanged) {
				t.Errorf("%s, %s: got %v", name, a.Name, err)
			}
		}
	}
}
