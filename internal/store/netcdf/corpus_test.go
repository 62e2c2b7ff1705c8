package netcdf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// openInLibnetcdf reads a header with libnetcdf. Var.Floats then leaves all the finding and decoding to it too.
func openInLibnetcdf(t *testing.T, path string) *store.Dataset {
	pool := newPool(t)
	file, err := store.NewFile(path, pool)
	check(t, err)
	dataset, err := openWithLibrary(source{path: path, file: file, pool: pool}, nil)
	check(t, err)
	return dataset
}

// describeHeader lists all that is in the root of a dataset. Its text shows NaN as equal to itself.
func describeHeader(t *testing.T, dataset *store.Dataset) []string {
	lines := []string{fmt.Sprint(dataset.Attrs)}
	for _, v := range dataset.Vars {
		attrs, err := v.Attrs()
		check(t, err)
		lines = append(lines, fmt.Sprint(v.Name, v.Type, v.Dims, attrs))
	}
	return lines
}

// expectSameAsLibnetcdf compares the header and the values of a file, and counts the variables by their storage.
func expectSameAsLibnetcdf(t *testing.T, dataset *store.Dataset, count map[storage]int) {
	reference := openInLibnetcdf(t, dataset.Path)
	defer func() { check(t, errors.Join(reference.Close(), dataset.Close())) }()
	if got, want := describeHeader(t, dataset), describeHeader(t, reference); !slices.Equal(got, want) {
		t.Errorf("%s has the header\n%s\nwant\n%s", dataset.Path, strings.Join(got, "\n"), strings.Join(want, "\n"))
		return
	}
	for _, v := range reference.Vars {
		if !v.Type.Numeric() || store.Product(v.Shape()...) > store.MaxValues {
			continue
		}
		if !(&libraryDriver{}).CanReadWhole(v) {
			continue
		}
		want, err := v.Floats()
		if err != nil {
			t.Logf("libnetcdf gives nothing to compare with: %v", err)
			continue
		}
		a, err := dataset.Var(v.Name).Array()
		check(t, err)
		expectValues(t, a, want, 1)
		count[storageOf(a)]++
	}
}

func TestFilesOfOtherWritersReadAsLibnetcdfReadsThem(t *testing.T) {
	count := map[storage]int{}
	for _, name := range []string{
		"earliest", "latest", "userblock", "nofill", "unusual", "hdf5_2", "headers", "h5netcdf", "shared_messages",
		"small_addresses",
	} {
		dataset, err := Open(filepath.Join("testdata", name+".nc"))
		check(t, err)
		expectSameAsLibnetcdf(t, dataset, count)
	}
	if len(count) != 4 {
		t.Errorf("not every storage was compared: %v", count)
	}
}

func TestRealFilesReadAsLibnetcdfReadsThem(t *testing.T) {
	corpus := os.Getenv("HSBDIAG_CORPUS")
	if corpus == "" {
		t.Skip("set HSBDIAG_CORPUS to a folder of NetCDF files")
	}
	count := map[storage]int{}
	check(t, filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(filepath.Ext(path), ".nc") {
			return err
		}
		dataset, err := Open(path)
		if errors.Is(err, store.ErrCorrupt) && strings.Contains(path, "damaged") {
			return nil
		}
		if err == nil {
			expectSameAsLibnetcdf(t, dataset, count)
		}
		return err
	}))
	if len(count) == 0 {
		t.Errorf("%s holds no variables", corpus)
	}
	t.Logf("variables by storage: %v", count)
}
