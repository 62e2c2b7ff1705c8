package field_test

import (
	"errors"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

func storedRow(t store.Type, attrs store.Attrs, values ...float64) inmemory.Variable {
	dims := []store.Dim{dim("y", 1), dim("x", len(values))}
	return inmemory.Variable{Name: "v", Type: t, Dims: dims, Attrs: attrs, Values: values}
}

func doubles(values ...float64) store.Attr { return store.Numbers(store.Float64, values...) }
func shorts(values ...float64) store.Attr  { return store.Numbers(store.Int16, values...) }

func TestMissingValuesAreFoundBeforeScaling(t *testing.T) {
	nan := math.NaN()
	for name, test := range map[string]struct {
		stored inmemory.Variable
		want   []float64
	}{
		"a scale, an offset and a fill": {
			storedRow(store.Int16,
				store.Attrs{"scale_factor": doubles(0.5), "add_offset": doubles(10), "_FillValue": shorts(4)}, -12, 4),
			[]float64{4, nan},
		},
		"default fill":   {storedRow(store.Int16, nil, 1, -32767), []float64{1, nan}},
		"a byte":         {storedRow(store.Int8, nil, -127), []float64{-127}},
		"a huge fill":    {storedRow(store.Float64, store.Attrs{"add_offset": doubles(1)}, 1e20), []float64{1e20}},
		"0 is no fill":   {storedRow(store.Float32, store.Attrs{"_FillValue": doubles(0)}, 0), []float64{0}},
		"a wider fill":   {storedRow(store.Float32, store.Attrs{"_FillValue": doubles(0.1)}, 0.1), []float64{nan}},
		"fills as text":  {storedRow(store.Float64, texts("missing_value", "1, 3"), 1, 2, 3), []float64{nan, 2, nan}},
		"a word":         {storedRow(store.Float64, texts("missing_value", "1 or so"), 1), []float64{1}},
		"an empty range": {storedRow(store.Int16, store.Attrs{"valid_range": shorts(9, 1)}, 20), []float64{20}},
		"unsigned": {
			storedRow(store.Int8, store.Attrs{"_Unsigned": store.Text("True"), "_FillValue": shorts(-1)}, 5, -2, -1),
			[]float64{5, 254, nan},
		},
		"a range of stored numbers": {
			storedRow(store.Int16, store.Attrs{"scale_factor": doubles(2), "valid_range": shorts(1, 3)}, 0, 1, 3, 4),
			[]float64{nan, 2, 6, nan},
		},
		"a range of values, with a negative scale": {
			storedRow(store.Int16, store.Attrs{"scale_factor": doubles(-2), "valid_min": doubles(-4)}, -9, 2, 3),
			[]float64{18, -4, nan},
		},
	} {
		wantValues(t, name, readAll(t, scan(t, test.stored).Field(0)), test.want)
	}
}

func TestAConversionComesAfterUnpacking(t *testing.T) {
	attrs := store.Attrs{"scale_factor": doubles(0.25), "add_offset": doubles(1)}
	f := scan(t, storedRow(store.Int16, attrs, 8)).Field(0)
	f.Factor, f.Shift = -10, 100
	wantValues(t, "converted", readAll(t, f), []float64{70})
	wantValues(t, "unconverted", readAll(t, f.Unconverted()), []float64{3})
	if got := f.Precision(); got != (field.Precision{Step: 2.5, Shift: 90, Offset: 90}) || !got.Rounded() {
		t.Errorf("the precision is %+v", got)
	}
}

func TestOnlyUntouchedFloat32FitsFloat32(t *testing.T) {
	single := scan(t, storedRow(store.Float32, nil, 1)).Field(0)
	if !single.FitsFloat32() || !single.Precision().Single {
		t.Error("float32 does not fit float32")
	}
	single.Shift = -273.15
	double := scan(t, storedRow(store.Float64, nil, 1)).Field(0)
	scaled := scan(t, storedRow(store.Float32, store.Attrs{"scale_factor": doubles(0.1)}, 1)).Field(0)
	if single.FitsFloat32() || double.FitsFloat32() || scaled.FitsFloat32() || double.Precision().Rounded() {
		t.Error("a field that needs float64 is taken for float32")
	}
}

func TestUnusablePackingIsRefused(t *testing.T) {
	for words, attrs := range map[string]store.Attrs{
		`its scale_factor is the text "2"`: texts("scale_factor", "2"),
		"its scale_factor or add_offset":   {"scale_factor": doubles(0)},
		"its scale_factor or":              {"add_offset": doubles(math.Inf(1))},
		"its type is unsigned":             texts("_Unsigned", "false"),
	} {
		dataset := newDataset(t, "a.nc", storedRow(store.Uint8, attrs, 1))
		_, err := field.NewScanner(dataset, nil, "").Variable(dataset.Vars[0], false)
		wantError(t, err, "a.nc: variable v: "+words)
	}
}

func TestAnAxisIsUnpackedButHasNoValidRange(t *testing.T) {
	attrs := store.Attrs{"scale_factor": doubles(2), "valid_range": shorts(0, 1)}
	values, err := field.Values(newDataset(t, "a.nc", storedRow(store.Int16, attrs, 1, 5)).Vars[0])
	if err != nil {
		t.Fatal(err)
	}
	wantValues(t, "the axis", values, []float64{2, 10})
}

func TestFillsAreHugeOrWellKnown(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(-1), field.ObviousFill, -1e20, -999, 32767, 1e10} {
		if !field.IsFill(x) {
			t.Errorf("%v is not taken for a fill", x)
		}
	}
	for _, x := range []float64{0, -99, 999, 5000, math.Nextafter(field.ObviousFill, 0)} {
		if field.IsFill(x) {
			t.Errorf("%v is taken for a fill", x)
		}
	}
}

func TestAFillErrorNamesTheCellAndTheLikelyCause(t *testing.T) {
	v := scan(t, counting(store.Attrs{"valid_max": doubles(5)}, dim("t", 2), dim("z", 3), dim("y", 2), dim("x", 1)))
	v.MaskingHint = "an option"
	err := v.Field(1).FillError(0, 1, 2, math.NaN())
	wantError(t, err, "a.nc: variable v: the wet cell i=1, j=2, k=3 of record 2 holds NaN")
	wantError(t, err, "masked (an option)")
	wantError(t, err, "valid_max")
	plane := scan(t, storedRow(store.Float64, nil, 1)).Field(0)
	wantError(t, plane.FillError(0, 0, 0, 1e20), "i=1, j=1 holds the fill value 1e+20")
}

func TestATotalThatCannotBeUnpackedNamesItsFile(t *testing.T) {
	dataset := newDataset(t, "totals.nc", counting(store.Attrs{"scale_factor": doubles(0)}, dim("time", 2)))
	_, err := field.NewScanner(dataset, nil, "").Total(dataset.Vars[0])
	wantError(t, err, "totals.nc: variable v: its scale_factor")
}

// An unreadable is the driver of a dataset whose values cannot be read.
type unreadable struct{}

func (unreadable) Attrs(*store.Var) (store.Attrs, error) { return store.Attrs{}, nil }
func (unreadable) Close() error                          { return nil }
func (unreadable) Layout(*store.Var) (store.Layout, error) {
	return store.Layout{}, errors.New("it is damaged")
}

func TestAListOrTotalThatCannotBeReadNamesItsFileOnce(t *testing.T) {
	v := &store.Var{Name: "v", Type: store.Float64, Dims: []store.Dim{dim("time", 2)}}
	scanner := field.NewScanner(store.NewDataset("a.nc", nil, nil, []*store.Var{v}, unreadable{}), nil, "")
	_, _, listErr := scanner.List(v)
	_, totalErr := scanner.Total(v)
	for _, err := range []error{listErr, totalErr} {
		if want := "a.nc: variable v: it is damaged"; err == nil || err.Error() != want {
			t.Errorf("got the error %v, want %s", err, want)
		}
	}
}
