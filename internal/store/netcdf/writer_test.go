package netcdf

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestWriterReportsWhatDoesNotFit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.nc")
	for want, write := range map[string]func(*Writer){
		"variable absent":   func(w *Writer) { w.Put("absent", []float64{1}) },
		"3 values":          func(w *Writer) { w.Put("v", []float64{1, 2, 3}) },
		"representable":     func(w *Writer) { w.Put("v", []float64{1, 1e6}, 0) },
		"variable v":        func(w *Writer) { w.Put("v", []float64{1, 2}, 2) },
		"not representable": func(w *Writer) { w.Put("v", []float64{1, math.NaN()}, 0) },
		"at [-1]":           func(w *Writer) { w.Put("v", []float64{1, 2}, -1) },
		"no room":           func(w *Writer) { w.PutStrings("names", []string{"abcd"}) },
	} {
		w, err := Create(path, Classic, nil, []VarSpec{
			{Name: "v", Type: store.Int16, Dims: dims(2, 2)},
			{Name: "names", Type: store.Char, Dims: dims(2, 2)},
		})
		check(t, err)
		write(w)
		w.Put("v", []float64{1, 2, 3, 4})
		expectError(t, w.Close(), path, want)
	}
}

func TestCreateRefusesInconsistentVariables(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.nc")
	_, err := Create(path, Classic, nil, []VarSpec{
		{Name: "u", Type: store.Int16, Dims: []store.Dim{{Name: "x", Len: 3}}},
		{Name: "v", Type: store.Int16, Dims: []store.Dim{{Name: "x", Len: 2}}},
	})
	expectError(t, err, path, "dimension x")

	_, err = Create(path, NetCDF4, nil, []VarSpec{{Name: "v", Type: store.Int16, Dims: dims(2, 2, 2), Chunk: []int{1}}})
	expectError(t, err, path, "variable v", "3 dimensions")
}
