package netcdf

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// The reference is Var.Floats, which leaves all the finding and decoding to libnetcdf.
func TestRealFilesReadAsLibnetcdfReadsThem(t *testing.T) {
	corpus := os.Getenv("HSBDIAG_CORPUS")
	if corpus == "" {
		t.Skip("set HSBDIAG_CORPUS to a folder of NetCDF files")
	}
	count := map[storage]int{}
	check(t, filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if reason, found := unreadableFolders[filepath.Base(path)]; found {
			t.Logf("%s is left out, as %s", path, reason)
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() || !strings.HasPrefix(filepath.Ext(path), ".nc") {
			return err
		}
		dataset, err := Open(path)
		if err != nil {
			return err
		}
		for _, v := range dataset.Vars {
			if !v.Type.Numeric() || store.Product(v.Shape()...) > store.MaxValues {
				continue
			}
			want, err := v.Floats()
			check(t, err)
			a, err := v.Array()
			check(t, err)
			expectValues(t, a, want, 1)
			count[storageOf(a)]++
		}
		return dataset.Close()
	}))
	if len(count) == 0 {
		t.Errorf("%s holds no variables", corpus)
	}
	t.Logf("variables by storage: %v", count)
}

// unreadableFolders are those of the corpus for which libnetcdf gives no values to compare with.
var unreadableFolders = map[string]string{
	"damaged_heap": "the HDF5 library loops for ever on its file",
	"zstd_filter":  "its filter needs a plug-in for HDF5",
}
