package netcdf

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// steps returns the 12 x 30 values of each variable in the files of filters.
func steps() []float64 {
	values := make([]float64, 12*30)
	for n := range values {
		values[n] = float64(n / 7)
	}
	return values
}

// Each variable is named for its filters, in the order in which they were applied.
func TestFiltersAreUndoneWithoutPlugins(t *testing.T) {
	for file, names := range map[string][]string{
		"filters_netcdf": {
			"zstd", "shuffle_zstd", "sum_zstd", "sum_shuffle_zstd", "bzip2", "sum_shuffle_bzip2", "sum_shuffle_deflate",
			"shuffle_deflate_zstd", "zstd_deflate",
		},
		"filters_h5py": {"zstd", "shuffle_zstd_sum", "shuffle_bzip2", "shuffle_deflate_sum", "shuffle_sum", "sum"},
	} {
		arrays := arraysOf(t, filepath.Join("testdata", file+".nc"))
		for _, name := range names {
			t.Run(file+"/"+name, func(t *testing.T) {
				expectValues(t, arrays[name], steps(), 10)
				expectStorage(t, arrays[name], filtered)
			})
		}
	}
}

func TestFiltersThatAreBuiltIntoHDF5AreLeftToIt(t *testing.T) {
	arrays := arraysOf(t, "testdata/filters_builtin.nc")
	for _, name := range []string{
		"szip", "szip_sum", "scaled", "scaled_whole", "scaled_float", "scaled_deflated", "nbit", "nbit_whole",
	} {
		t.Run(name, func(t *testing.T) {
			if err := readWhole(arrays[name]); err != nil && strings.Contains(err.Error(), "no plugin") {
				t.Skip("this HDF5 was built without the filter")
			}
			expectValues(t, arrays[name], steps(), 2)
			expectStorage(t, arrays[name], viaLibrary)
		})
	}
}

func TestCompressedCoordinatesAndLabelsAreRead(t *testing.T) {
	dataset, err := Open("testdata/filters_netcdf.nc")
	check(t, err)
	if x, err := dataset.Var("x").Floats(); err != nil || !slices.Equal(x, steps()[:30]) {
		t.Errorf("got %v, %v", x, err)
	}
	want := slices.Repeat([]string{strings.Repeat("a", 30)}, 12)
	if labels, err := dataset.Var("labels").Strings(); err != nil || !slices.Equal(labels, want) {
		t.Errorf("got %q, %v", labels, err)
	}
	check(t, dataset.Close())
}

func TestMissingFilterIsNamedWithItsRemedy(t *testing.T) {
	for _, c := range []struct{ file, variable, filter string }{
		{"unusual.nc", "unknown_filter", "number 400"},
		{"filters_h5py.nc", "lzf", "lzf filter (number 32000)"},
	} {
		err := readWhole(arraysOf(t, filepath.Join("testdata", c.file))[c.variable])
		if err == nil && c.variable == "lzf" {
			continue // This machine has the plugin.
		}
		expectError(t, err, c.file, c.variable, c.filter, "HDF5_PLUGIN_PATH", "nccopy")
		if strings.Contains(err.Error(), "corrupt") {
			t.Errorf("a sound file is blamed: %v", err)
		}
	}
}

func TestFlippedByteUnderAChecksumNeverChangesAValue(t *testing.T) {
	for file, name := range map[string]string{"filters_netcdf": "sum_shuffle_zstd", "filters_h5py": "shuffle_sum"} {
		sound := contents(t, filepath.Join("testdata", file+".nc"))
		path := filepath.Join(t.TempDir(), "flipped.nc")
		check(t, os.WriteFile(path, sound, 0o600))
		a := arraysOf(t, path)[name]
		place, _, err := a.Layout().Decoder.(*indexedChunks).lookUp(0)
		check(t, err)
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		check(t, err)
		for at := place.Address; at < place.Address+int64(place.Bytes); at++ {
			_, err := f.WriteAt([]byte{sound[at] ^ 0x10}, at)
			check(t, err)
			got := make([]float64, len(steps()))
			err = store.Read(&store.Reader{}, a, a.All(), got)
			if !errors.Is(err, store.ErrCorrupt) && !slices.Equal(got, steps()) {
				t.Fatalf("%s, byte %d: the values have changed, and the error is %v", name, at, err)
			}
			_, err = f.WriteAt(sound[at:at+1], at)
			check(t, err)
		}
		check(t, f.Close())
	}
}
