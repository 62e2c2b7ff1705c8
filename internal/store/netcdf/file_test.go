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
	for name, format := range formats {
		fixed := VarSpec{Name: "v", Type: store.Float32, Dims: dims(5)}
		files := [][]VarSpec{{fixed, {Name: "r", Type: store.Int16, Dims: recordDims(3, 5)}, {Name: "s", Type: store.Int32, Dims: recordDims(3)}}}
		if format == NetCDF4 {
			files = [][]VarSpec{{{Name: "a5", Type: store.Float32, Dims: dims(5), Chunk: []int{2}, Deflate: 1}}}
		} else {
			files = append(files, []VarSpec{fixed}, []VarSpec{{Name: "r", Type: store.Int16, Dims: recordDims(3, 2)}})
		}
		for _, vars := range files {
			path, _ := sample(t, format, vars...)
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
	for format, width := range map[Kind]int{Classic: 4, Offset64: 4, CDF5: 8} {
		path, _ := sample(t, format, VarSpec{Name: "r", Type: store.Int16, Dims: recordDims(3, 2)})
		b := contents(t, path)
		copy(b[4:], slices.Repeat([]byte{0xff}, width))
		check(t, os.WriteFile(path, b, 0o600))
		if _, err := Open(path); !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("format %d: got %v", format, err)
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
	for name, format := range formats {
		path := filepath.Join(t.TempDir(), name+".nc")
		attrs := store.Attrs{"units": store.Text("°C"), "range": store.Numbers(store.Int16, -2, 40), "scale": store.Numbers(store.Float64, 0.1)}
		w, err := Create(path, format, store.Attrs{"padded": store.Text(" NEMO  \x00junk"), "empty": store.Text("")}, []VarSpec{
			{Name: "v", Type: store.Int16, Dims: recordDims(2, 2), Attrs: attrs}, {Name: "names", Type: store.Char, Dims: recordDims(2, 3)},
		})
		check(t, err)
		w.Put("v", []float64{1, -2, 3, 4})
		w.PutStrings("names", []string{"abc", "d"})
		check(t, w.Close())

		f, err := Open(path)
		check(t, err)
		v := f.Var("v")
		got, attrsErr := v.Attrs()
		values, valuesErr := v.Floats()
		names, namesErr := f.Var("names").Strings()
		check(t, errors.Join(attrsErr, valuesErr, namesErr))
		if !reflect.DeepEqual(got, attrs) || f.Attrs.Text("padded") != "NEMO" || f.Attrs.Text("empty") != "" {
			t.Errorf("%s: the attributes are %v and %v", name, got, f.Attrs)
		}
		if !slices.Equal(v.Dims, recordDims(2, 2)) || !slices.Equal(values, []float64{1, -2, 3, 4}) || !slices.Equal(names, []string{"abc", "d"}) {
			t.Errorf("%s: got %v, %v and %q", name, v.Dims, values, names)
		}
		_, err = f.Var("names").Array()
		expectError(t, err, path, "names")
		_, err = f.Var("names").Floats()
		expectError(t, err, path, "names")
		_, err = v.Strings()
		expectError(t, err, path, "variable v")
		check(t, f.Close())
	}
}

func TestClosedFileIsNotConfusedWithTheNext(t *testing.T) {
	path, _ := sample(t, Classic, VarSpec{Name: "v", Type: store.Float64, Dims: dims(3)})
	shut, err := Open(path)
	check(t, err)
	_, err = shut.Var("v").Attrs()
	check(t, errors.Join(err, shut.Close()))
	next, err := Open(path)
	check(t, err)
	if _, err := shut.Var("v").Floats(); err == nil || shut.Close() == nil {
		t.Error("a closed file still works")
	}
	check(t, next.Close())
}

func TestParentOfALinkedDirectoryIsTheRealOne(t *testing.T) {
	path, values := sample(t, Classic, VarSpec{Name: "v", Type: store.Float64, Dims: dims(3)})
	inner, link := filepath.Join(filepath.Dir(path), "inner"), filepath.Join(t.TempDir(), "link")
	check(t, errors.Join(os.Mkdir(inner, 0o700), os.Symlink(inner, link)))
	t.Chdir(link)
	expectValues(t, mustArrays(t, "../sample.nc")["v"], values["v"], 0)
	w, err := Create("../new.nc", Classic, nil, nil)
	check(t, err)
	check(t, w.Close())
	contents(t, filepath.Join(filepath.Dir(path), "new.nc"))
}
