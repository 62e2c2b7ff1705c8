package netcdf

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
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
		{"earliest", "compact", flat, full},
		{"earliest", "own_fill", filtered, ramp(2, 6, -5)},
		{"earliest", "zero_fill", filtered, ramp(2, 6, 0)},
		{"latest", "packed", filtered, full},
		{"latest", "contiguous", flat, full},
		{"userblock", "packed", filtered, full},
		{"userblock", "contiguous", flat, full},
		{"nofill", "deflated", filtered, ramp(2, 6, floatFill)},
		{"nofill", "checksum", filtered, ramp(2, 6, floatFill)},
		{"nofill", "untouched", rawChunks, ramp(0, 0, floatFill)},
		{"nofill", "lagging", rawChunks, ramp(4, 3, floatFill)},
		{"shifted", "lagging", rawChunks, ramp(4, 3, floatFill)},
		{"unusual", "biased", viaLibrary, full},
		{"unusual", "half", viaLibrary, full},
		{"unusual", "external", viaLibrary, full},
		{"unusual", "linked", flat, full},
		{"unusual", "virtual", viaLibrary, full},
		{"unusual", "early", rawChunks, ramp(2, 6, -5)},
		{"unusual", "shrunk", filtered, full},
		{"hdf5_2_latest", "packed", filtered, full},
		{"longname", strings.Repeat("v", 700), flat, full},
		{"links", "relative", flat, full},
		{"links", "elsewhere", viaLibrary, full},
		{"small_addresses", "packed", filtered, full},
		{"shared_messages", "second", filtered, full},
		{"hdf5_2", "contiguous", flat, full},
		{"hdf5_2", "packed", filtered, full},
		{"hdf5_2", "records", rawChunks, full},
	} {
		t.Run(fmt.Sprintf("%s/%.20s", c.file, c.name), func(t *testing.T) {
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

// The files hold every kind of index of chunks. Each variable counts up from 0, with the fill value -1 in a gap.
func TestEveryIndexOfChunksIsRead(t *testing.T) {
	for _, file := range []string{"indexes", "indexes_hdf5_2"} {
		arrays := arraysOf(t, filepath.Join("testdata", file+".nc"))
		if len(arrays) < 10 {
			t.Errorf("%s has only %d variables", file, len(arrays))
		}
		for name, a := range arrays {
			want := make([]float64, store.Product(a.Shape...))
			for n := range want {
				want[n] = float64(n % 100)
				if strings.HasPrefix(name, "sparse") && n >= 6 && n < len(want)-6 {
					want[n] = -1
				}
			}
			expectValues(t, a, want, 2)
			if storageOf(a) == viaLibrary {
				t.Errorf("%s: %s is left to HDF5", file, name)
			}
		}
	}
}

func TestLinkToNothingIsAnErrorThatNamesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "links.nc")
	check(t, os.WriteFile(path, contents(t, "testdata/links.nc"), 0o600))
	t.Chdir(filepath.Dir(path))
	_, err := Open(path)
	expectError(t, err, path, "elsewhere", "earliest.nc")
}

func TestGroupHasItsOwnVariablesOnTheDimensionsAboveIt(t *testing.T) {
	dataset, err := Open("testdata/h5netcdf.nc")
	check(t, err)
	if len(dataset.Groups) != 1 || dataset.Groups[0].Path != "inner" || dataset.Var("w") != nil {
		t.Fatalf("the groups are %+v", dataset.Groups)
	}
	w := dataset.Groups[0].Vars[0]
	if want := []store.Dim{{Name: "y", Len: 4}, {Name: "x", Len: 6}}; !slices.Equal(w.Dims, want) {
		t.Errorf("the dimensions are %v", w.Dims)
	}
	if got, err := w.Floats(); err != nil || !slices.Equal(got, ramp(4, 6, 0)) {
		t.Errorf("got %v, %v", got, err)
	}
	check(t, dataset.Close())
}

func TestUnreadableCoordinateIsReportedAgainOnClosing(t *testing.T) {
	dataset, err := Open("testdata/unusual.nc")
	check(t, err)
	_, err = dataset.Var("unknown_filter").Floats()
	expectError(t, err, "number 400")
	expectError(t, dataset.Close(), "unusual.nc", "unknown_filter")
}
