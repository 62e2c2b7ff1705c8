package netcdf

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// expectSample writes a file of noise, and checks all its arrays and some boxes of each. It returns the arrays.
func expectSample(t *testing.T, boxes int, kind Kind, vars ...VarSpec) map[string]*store.Array {
	t.Helper()
	path, values := sample(t, kind, vars...)
	pool := store.NewPool()
	defer pool.Close()
	arrays := arraysIn(t, pool, path)
	for name, stored := range values {
		expectValues(t, arrays[name], stored, boxes)
	}
	return arrays
}

func TestClassicFormatsGiveWhatWasWritten(t *testing.T) {
	for kind, types := range map[Kind][]store.Type{Classic: classicTypes, Offset64: classicTypes, CDF5: allTypes} {
		var vars []VarSpec
		for _, valueType := range types {
			for n, d := range [][]store.Dim{nil, dims(7), dims(3, 5, 37), recordDims(4), recordDims(4, 3, 5)} {
				vars = append(vars, VarSpec{Name: fmt.Sprint(valueType, "_", n), Type: valueType, Dims: d})
			}
		}
		// Odd sizes are padded between records, unless the variable is alone.
		expectSample(t, 8, kind, vars...)
		for _, alone := range vars {
			expectSample(t, 8, kind, alone)
		}
	}
}

func TestNetCDF4GivesWhatWasWrittenByTheExpectedPath(t *testing.T) {
	fixed, records := dims(3, 7, 41), recordDims(3, 7, 41)
	ragged := []int{2, 3, 35}
	for name, c := range map[string]struct {
		spec VarSpec
		want storage
	}{
		"scalar":     {VarSpec{}, flat},
		"contiguous": {VarSpec{Dims: fixed}, flat},
		"records":    {VarSpec{Dims: records}, rawChunks},
		"chunked":    {VarSpec{Dims: fixed, Chunk: ragged}, rawChunks},
		"shuffled":   {VarSpec{Dims: fixed, Chunk: ragged, Shuffle: true}, filtered},
		"deflated":   {VarSpec{Dims: fixed, Chunk: ragged, Deflate: 1}, filtered},
		"both":       {VarSpec{Dims: records, Chunk: ragged, Deflate: 1, Shuffle: true}, filtered},
		"oversize":   {VarSpec{Dims: recordDims(3, 7), Chunk: []int{8, 7}, Deflate: 1, Shuffle: true}, filtered},
		"rank 6":     {VarSpec{Dims: dims(2, 3, 2, 3, 2, 3), Chunk: []int{1, 2, 2, 2, 1, 2}, Deflate: 1}, filtered},
		"checksum":   {VarSpec{Dims: fixed, Chunk: ragged, Deflate: 1, Shuffle: true, Checksum: true}, filtered},
		"only sum":   {VarSpec{Dims: fixed, Chunk: ragged, Checksum: true}, filtered},
		"library":    {VarSpec{Dims: fixed, Chunk: ragged, Deflate: 1, Shuffle: true, Checksum: true}, viaLibrary},
	} {
		t.Run(name, func(t *testing.T) {
			if c.want == viaLibrary {
				leaveChecksumsToLibrary(t)
			}
			var vars []VarSpec
			for _, valueType := range allTypes {
				for _, bigEndian := range []bool{false, true} {
					v := c.spec
					v.Name = fmt.Sprint(valueType, "_", bigEndian)
					v.Type = valueType
					v.BigEndian = bigEndian
					vars = append(vars, v)
				}
			}
			for _, a := range expectSample(t, 8, NetCDF4, vars...) {
				expectStorage(t, a, c.want)
			}
		})
	}
}

func TestBoxesOfALargeArrayAreReadInPieces(t *testing.T) {
	for _, kind := range []Kind{Offset64, NetCDF4} {
		expectSample(t, 15, kind,
			VarSpec{Name: "v", Type: store.Float64, Dims: dims(5, 30, 1100)},
			VarSpec{Name: "r", Type: store.Int16, Dims: recordDims(5, 30, 1100)})
	}
}

// In the variable v, record 1 is a hole. That variable also ends within a chunk, short of its dimension.
func TestWhatWasNeverWrittenIsFill(t *testing.T) {
	leaveChecksumsToLibrary(t)
	oneRecord, twoRecords := []int{1, 3}, []int{2, 3}
	for _, c := range []struct {
		spec     VarSpec
		fill     float64
		declared bool // whether an attribute gives the fill value
	}{
		{VarSpec{Type: store.Float32, Chunk: oneRecord}, floatFill, false},
		{VarSpec{Type: store.Int16, Chunk: twoRecords, Deflate: 1}, -32767, false},
		{VarSpec{Type: store.Int32, Chunk: twoRecords, Checksum: true}, -2147483647, false},
		{VarSpec{Type: store.Float64, Chunk: []int{1, 4}, Deflate: 1}, math.NaN(), true},
		{VarSpec{Type: store.Int8, Chunk: oneRecord}, 9, true},
		{VarSpec{Type: store.Float32, Chunk: twoRecords, BigEndian: true}, floatFill, false},
		{VarSpec{Type: store.Int16, Chunk: twoRecords, BigEndian: true, Checksum: true}, 258, true},
		{VarSpec{Type: store.Int64, Chunk: oneRecord}, -9223372036854775806, false},
		{VarSpec{Type: store.Uint64, Chunk: oneRecord}, 18446744073709551614, false},
	} {
		v := c.spec
		v.Name = "v"
		v.Dims = recordDims(6, 4)
		if c.declared {
			v.Attrs = store.Attrs{"_FillValue": store.Numbers(v.Type, c.fill)}
		}
		untouched := v
		untouched.Name = "untouched"
		time := VarSpec{Name: "time", Type: store.Int32, Dims: recordDims(6)}

		path := filepath.Join(t.TempDir(), "holes.nc")
		w, err := Create(path, NetCDF4, nil, []VarSpec{v, untouched, time})
		check(t, err)
		first, third := []float64{1, 2, 3, 4}, []float64{5, 6, 7, 8}
		w.Put("time", []float64{1, 2, 3, 4, 5, 6})
		w.Put("v", first, 0)
		w.Put("v", third, 2)
		check(t, w.Close())

		arrays := arraysOf(t, path)
		hole := slices.Repeat([]float64{c.fill}, 4)
		expectValues(t, arrays["v"], slices.Concat(first, hole, third, hole, hole, hole), 30)
		expectValues(t, arrays["untouched"], slices.Repeat(hole, 6), 5)
		if direct := storageOf(arrays["v"]) != viaLibrary; direct == v.Checksum {
			t.Errorf("%+v: read directly is %v", v, direct)
		}
	}
}

func TestVariableNamedLikeADimensionIsNotTakenForIt(t *testing.T) {
	leaveChecksumsToLibrary(t)
	other := VarSpec{Name: "other", Type: store.Float32, Dims: dims(3, 5)} // Its dimensions are a3 and b5.
	for want, v := range map[storage]VarSpec{flat: {}, filtered: {Deflate: 1}, viaLibrary: {Checksum: true}} {
		v.Name = "b5"
		v.Type = store.Float32
		v.Dims = dims(5)
		expectStorage(t, expectSample(t, 3, NetCDF4, other, v)["b5"], want)
	}
}

func TestLargeChunkOfAVariableNamedLikeADimensionIsRead(t *testing.T) {
	path, values := sample(t, NetCDF4,
		VarSpec{Name: "other", Type: store.Float32, Dims: dims(5)},
		VarSpec{Name: "a5", Type: store.Float64, Dims: recordDims(5), Chunk: []int{2<<20 + 1}, Deflate: 1})
	dataset, err := Open(path)
	check(t, err)
	if got, err := dataset.Var("a5").Floats(); err != nil || !slices.Equal(got, values["a5"]) {
		t.Errorf("got %v, %v, want %v", got, err, values["a5"])
	}
	check(t, dataset.Close())
}
