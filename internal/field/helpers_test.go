package field_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

func dim(name string, length int) store.Dim { return store.Dim{Name: name, Len: length} }

// texts makes attributes from names and texts in turn.
func texts(namesAndTexts ...string) store.Attrs {
	attrs := store.Attrs{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		attrs[pair[0]] = store.Text(pair[1])
	}
	return attrs
}

// counting returns a variable called "v" that holds 0, 1, 2 and so on, in the order of storage.
func counting(attrs store.Attrs, dims ...store.Dim) inmemory.Variable {
	size := 1
	for _, d := range dims {
		size *= d.Len
	}
	values := make([]float64, size)
	for n := range values {
		values[n] = float64(n)
	}
	return inmemory.Variable{Name: "v", Type: store.Float64, Dims: dims, Attrs: attrs, Values: values}
}

// coordinate returns a 1-D variable that has the name of its dimension.
func coordinate(name string, attrs store.Attrs, values ...float64) inmemory.Variable {
	dims := []store.Dim{dim(name, len(values))}
	return inmemory.Variable{Name: name, Type: store.Float64, Dims: dims, Attrs: attrs, Values: values}
}

func array(name string, values []float64, dims ...store.Dim) inmemory.Variable {
	return inmemory.Variable{Name: name, Type: store.Float64, Dims: dims, Values: values}
}

func newDataset(t *testing.T, path string, vars ...inmemory.Variable) *store.Dataset {
	t.Helper()
	dataset, err := inmemory.New(path, nil, vars...)
	if err != nil {
		t.Fatal(err)
	}
	return dataset
}

// scan describes the first of some variables, which may have levels.
func scan(t *testing.T, vars ...inmemory.Variable) *field.Variable {
	t.Helper()
	return scanWith(t, "a.nc", nil, vars...)
}

func scanWith(t *testing.T, path string, dialects []field.Dialect, vars ...inmemory.Variable) *field.Variable {
	t.Helper()
	dataset := newDataset(t, path, vars...)
	v, err := field.NewScanner(dataset, dialects, "").Variable(dataset.Vars[0], true)
	if v == nil {
		t.Fatalf("%s is no field: %v", vars[0].Name, err)
	}
	return v
}

func readAll(t *testing.T, f field.Field) []float64 {
	t.Helper()
	g := f.Var.Grid
	values := make([]float64, g.Cells())
	if err := field.Read(new(field.Reader), f, g.Box(), 0, g.Nz, values); err != nil {
		t.Fatal(err)
	}
	return values
}

// wantValues takes NaN to be equal to itself.
func wantValues(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}
