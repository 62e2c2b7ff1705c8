package inmemory_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

func TestPassesTheSuiteOfFormats(t *testing.T) {
	for _, inChunks := range []bool{false, true} {
		makeDataset := func(t *testing.T, _ *store.Pool, attrs store.Attrs, vars []inmemory.Variable) *store.Dataset {
			vars = slices.Clone(vars)
			if !inChunks {
				for n := range vars {
					vars[n].Chunks = nil
				}
			}
			dataset, err := inmemory.New("memory", attrs, vars...)
			if err != nil {
				t.Fatal(err)
			}
			return dataset
		}
		t.Run(fmt.Sprint("chunks=", inChunks), func(t *testing.T) {
			storetest.Run(t, storetest.Subject{Make: makeDataset, InMemory: true, Decodes: inChunks})
		})
	}
}

func TestValuesAreCopiedAndStoredInTheirType(t *testing.T) {
	for valueType, want := range map[store.Type][]float64{
		store.Float64: {0.1, -2.7},
		store.Float32: {float64(float32(0.1)), float64(float32(-2.7))},
		store.Int16:   {0, -2},
	} {
		v := inmemory.Variable{Name: "v", Type: valueType, Dims: storetest.Dims(2), Values: []float64{0.1, -2.7}}
		dataset, err := inmemory.New("memory", nil, v)
		if err != nil {
			t.Fatal(err)
		}
		clear(v.Values)
		if got, err := dataset.Var("v").Floats(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: got %v and the error %v, want %v", valueType, got, err, want)
		}
	}
}

func TestVariableThatDoesNotFitIsRefused(t *testing.T) {
	one, two, table := storetest.Dims(1), storetest.Dims(2), storetest.Dims(1, 2)
	for want, v := range map[string]inmemory.Variable{
		"it has 1 values":          {Type: store.Float64, Dims: two, Values: []float64{1}},
		"negative length":          {Type: store.Float64, Dims: storetest.Dims(-1)},
		"128 is beyond":            {Type: store.Int8, Dims: one, Values: []float64{128}},
		"-1 is beyond":             {Type: store.Uint16, Dims: one, Values: []float64{-1}},
		"NaN is beyond":            {Type: store.Int32, Dims: one, Values: []float64{math.NaN()}},
		"1e+39 is beyond":          {Type: store.Float32, Dims: one, Values: []float64{1e39}},
		"its type is string":       {Type: store.String, Dims: one},
		"chunks of [0]":            {Type: store.Int8, Dims: one, Values: []float64{1}, Chunks: []int{0}},
		"chunks of [1 1]":          {Type: store.Int8, Dims: one, Values: []float64{1}, Chunks: []int{1, 1}},
		"rows of text":             {Type: store.Int8, Dims: table, Rows: []string{"a"}},
		"must have two dimensions": {Type: store.Char, Dims: one, Rows: []string{"a"}},
		"it has 0 rows":            {Type: store.Char, Dims: table},
		"no room":                  {Type: store.Char, Dims: table, Rows: []string{"abc"}},
	} {
		v.Name = "v"
		_, err := inmemory.New("memory", nil, v)
		storetest.ExpectError(t, err, "memory: variable v", want)
	}
	v := inmemory.Variable{Name: "v", Type: store.Int8, Values: []float64{1}}
	_, err := inmemory.New("memory", nil, v, v)
	storetest.ExpectError(t, err, "memory: variable v", "twice")
}

// This example reads the last two columns of a table, transposed.
func Example() {
	dataset, err := inmemory.New("example", nil, inmemory.Variable{
		Name:   "sst",
		Type:   store.Float32,
		Dims:   []store.Dim{{Name: "y", Len: 2}, {Name: "x", Len: 3}},
		Values: []float64{11, 12, 13, 21, 22, 23},
	})
	if err != nil {
		panic(err)
	}
	sst, err := dataset.Var("sst").Array()
	if err != nil {
		panic(err)
	}
	type index = [store.MaxRank]int
	box := store.Selection{Start: index{0, 1}, Count: index{2, 2}, Stride: index{1, 2}}
	columns := make([]float64, 4)
	err = store.Read(&store.Reader{}, sst, box, columns)
	fmt.Println(columns, err)
	// Output: [12 22 13 23] <nil>
}
