package netcdf

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ramp returns the 4 x 6 values that testdata/make.py writes. The values beyond the given numbers of rows and
// columns are fill.
func ramp(rows, columns int, fill float64) []float64 {
	values := slices.Repeat([]float64{fill}, 24)
	for n := range values {
		if n/6 < rows && n%6 < columns {
			values[n] = float64(n)
		}
	}
	return values
}

// floatFill is the default fill value of floats.
const floatFill = 9.969209968386869e36

func TestStorageOfOtherWritersIsRead(t *testing.T) {
	full := ramp(4, 6, 0)
	for _, c := range []struct {
		file, name string
		storage    storage
		want       []float64
	}{
		{"earliest", "packed", filtered, full},
		{"earliest", "skipped", filtered, full},
		{"earliest", "scaled", viaLibrary, full},
		{"earliest", "compact", viaLibrary, full},
		{"earliest", "own_fill", filtered, ramp(2, 6, -5)},
		{"earliest", "zero_fill", filtered, ramp(2, 6, 0)},
		{"latest", "packed", viaLibrary, full},
		{"latest", "contiguous", flat, full},
		{"userblock", "packed", viaLibrary, full},
		{"userblock", "contiguous", viaLibrary, full},
		{"nofill", "deflated", filtered, ramp(2, 6, floatFill)},
		{"nofill", "checksum", viaLibrary, ramp(2, 6, floatFill)},
		{"nofill", "untouched", viaLibrary, ramp(0, 0, floatFill)},
		{"nofill", "lagging", rawChunks, ramp(4, 3, floatFill)},
		{"shifted", "lagging", viaLibrary, ramp(4, 3, floatFill)},
		{"unusual", "biased", viaLibrary, full},
		{"unusual", "half", viaLibrary, full},
		{"unusual", "external", viaLibrary, full},
		{"unusual", "linked", viaLibrary, full},
		{"unusual", "virtual", viaLibrary, full},
		{"unusual", "early", rawChunks, ramp(2, 6, -5)},
		{"unusual", "shrunk", filtered, full},
		{"hdf5_2", "contiguous", flat, full},
		{"hdf5_2", "packed", filtered, full},
		{"hdf5_2", "records", rawChunks, full},
	} {
		t.Run(c.file+"/"+c.name, func(t *testing.T) {
			a := arraysOf(t, filepath.Join("testdata", c.file+".nc"))[c.name]
			expectValues(t, a, c.want, 20)
			expectStorage(t, a, c.storage)
		})
	}
}

func TestFloatsGivesFillWhereAFileWithoutFillHasNothing(t *testing.T) {
	dataset, err := Open("testdata/nofill.nc")
	check(t, err)
	for name, want := range map[string][]float64{
		"deflated": ramp(2, 6, floatFill),
		"lagging":  ramp(4, 3, floatFill),
	} {
		if got, err := dataset.Var(name).Floats(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	check(t, dataset.Close())
}

func TestStringAttributesReadAsText(t *testing.T) {
	dataset, err := Open("testdata/nofill.nc")
	check(t, err)
	if dataset.Attrs.Text("one") != "degC" || dataset.Attrs.Text("several") != "time: mean area: sum" {
		t.Errorf("got %v", dataset.Attrs)
	}
	check(t, dataset.Close())
}

func TestMissingFilterIsAnErrorWithItsRemedy(t *testing.T) {
	err := readWhole(arraysOf(t, "testdata/unusual.nc")["unknown_filter"])
	expectError(t, err, "unusual.nc", "unknown_filter", "HDF5_PLUGIN_PATH")
}

func TestNewestFormatIsReadOrBlamedOnTheLibrary(t *testing.T) {
	arrays, err := tryArrays("testdata/hdf5_2_latest.nc", newPool(t))
	if strings.Contains(Libraries(), "HDF5 1.") {
		expectError(t, err, "hdf5_2_latest.nc", "newer than HDF5 1.")
		return
	}
	check(t, err)
	expectValues(t, arrays["packed"], ramp(4, 6, 0), 5)
}

// HDF5 allows longer names than libnetcdf does.
func TestOverlongNameIsAnError(t *testing.T) {
	_, err := tryArrays("testdata/longname.nc", newPool(t))
	expectError(t, err, "longname.nc", "NC_MAX_NAME")
}
