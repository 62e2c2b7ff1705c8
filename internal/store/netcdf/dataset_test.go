package netcdf

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestEveryTruncationIsAnErrorThatNamesTheFile(t *testing.T) {
	fixed := VarSpec{Name: "v", Type: store.Float32, Dims: dims(5)}
	padded := VarSpec{Name: "r", Type: store.Int16, Dims: recordDims(3, 5)}
	series := VarSpec{Name: "s", Type: store.Int32, Dims: recordDims(3)}
	onlyRecords := VarSpec{Name: "r", Type: store.Int16, Dims: recordDims(3, 2)}
	deflated := VarSpec{Name: "a5", Type: store.Float32, Dims: dims(5), Chunk: []int{2}, Deflate: 1}
	for name, kind := range kinds {
		files := [][]VarSpec{{fixed, padded, series}, {fixed}, {onlyRecords}}
		if kind == NetCDF4 {
			files = [][]VarSpec{{deflated}}
		}
		for _, vars := range files {
			path, _ := sample(t, kind, vars...)
			for size := len(contents(t, path)) - 1; size >= 0; size-- {
				check(t, os.Truncate(path, int64(size)))
				_, err := Open(path)
				if !errors.Is(err, store.ErrCorrupt) {
					t.Fatalf("%s cut to %d bytes: %v", name, size, err)
				}
				expectError(t, err, path)
			}
		}
	}
}

// The classic format lets a stream give all ones for its number of records.
func TestUnknownNumberOfRecordsIsAnError(t *testing.T) {
	for kind, countBytes := range map[Kind]int{Classic: 4, Offset64: 4, CDF5: 8} {
		path, _ := sample(t, kind, VarSpec{Name: "r", Type: store.Int16, Dims: recordDims(3, 2)})
		data := contents(t, path)
		copy(data[4:], slices.Repeat([]byte{0xff}, countBytes))
		check(t, os.WriteFile(path, data, 0o600))
		if _, err := Open(path); !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("kind %d: got %v", kind, err)
		}
	}
}

func TestOpenRefusesWhatIsNoNetCDFFile(t *testing.T) {
	dir := t.TempDir()
	text := filepath.Join(dir, "text.nc")
	check(t, os.WriteFile(text, []byte("version 1 of a pointer to a large file\n"), 0o600))
	for path, want := range map[string]string{dir: "not a regular file", text: "not NetCDF"} {
		_, err := Open(path)
		expectError(t, err, path, want)
	}
	if _, err := Open(filepath.Join(dir, "absent.nc")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gives %v", err)
	}
}

func TestHeaderComesBackAsWritten(t *testing.T) {
	global := store.Attrs{"padded": store.Text(" NEMO  \x00junk"), "empty": store.Text("")}
	wantAttrs := store.Attrs{
		"units": store.Text("°C"),
		"range": store.Numbers(store.Int16, -2, 40),
		"scale": store.Numbers(store.Float64, 0.1),
	}
	wantValues := []float64{1, -2, 3, 4}
	wantNames := []string{"abc", "d"}
	for name, kind := range kinds {
		path := filepath.Join(t.TempDir(), name+".nc")
		w, err := Create(path, kind, global, []VarSpec{
			{Name: "v", Type: store.Int16, Dims: recordDims(2, 2), Attrs: wantAttrs},
			{Name: "names", Type: store.Char, Dims: recordDims(2, 3)},
		})
		check(t, err)
		w.Put("v", wantValues)
		w.PutStrings("names", wantNames)
		check(t, w.Close())

		dataset, err := Open(path)
		check(t, err)
		if dataset.Attrs.Text("padded") != "NEMO" || dataset.Attrs.Text("empty") != "" {
			t.Errorf("%s: the global attributes are %v", name, dataset.Attrs)
		}
		v := dataset.Var("v")
		if !slices.Equal(v.Dims, recordDims(2, 2)) {
			t.Errorf("%s: the dimensions are %v", name, v.Dims)
		}
		if attrs, err := v.Attrs(); err != nil || !reflect.DeepEqual(attrs, wantAttrs) {
			t.Errorf("%s: got the attributes %v and the error %v", name, attrs, err)
		}
		if values, err := v.Floats(); err != nil || !slices.Equal(values, wantValues) {
			t.Errorf("%s: got the values %v and the error %v", name, values, err)
		}
		if names, err := dataset.Var("names").Strings(); err != nil || !slices.Equal(names, wantNames) {
			t.Errorf("%s: got the names %q and the error %v", name, names, err)
		}
		_, err = dataset.Var("names").Array()
		expectError(t, err, path, "names")
		_, err = dataset.Var("names").Floats()
		expectError(t, err, path, "names")
		_, err = v.Strings()
		expectError(t, err, path, "variable v")
		check(t, dataset.Close())
	}
}

func TestClosedFileIsNotConfusedWithTheNext(t *testing.T) {
	path, _ := sample(t, Classic, VarSpec{Name: "v", Type: store.Float64, Dims: dims(3)})
	first, err := Open(path)
	check(t, err)
	_, err = first.Var("v").Attrs()
	check(t, err)
	check(t, first.Close())

	next, err := Open(path)
	check(t, err)
	if _, err := first.Var("v").Floats(); err == nil {
		t.Error("a closed file can still be read")
	}
	if err := first.Close(); err == nil {
		t.Error("a closed file can be closed again")
	}
	check(t, next.Close())
}

func TestParentOfALinkedDirectoryIsTheRealOne(t *testing.T) {
	path, values := sample(t, Classic, VarSpec{Name: "v", Type: store.Float64, Dims: dims(3)})
	inner := filepath.Join(filepath.Dir(path), "inner")
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Mkdir(inner, 0o700))
	check(t, os.Symlink(inner, link))
	t.Chdir(link)
	expectValues(t, arraysOf(t, "../sample.nc")["v"], values["v"], 0)

	w, err := Create("../new.nc", Classic, nil, nil)
	check(t, err)
	check(t, w.Close())
	contents(t, filepath.Join(filepath.Dir(path), "new.nc"))
}
