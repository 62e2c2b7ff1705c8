package netcdf

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestClassicFormatsGiveWhatWasWritten(t *testing.T) {
	for format, types := range map[Kind][]store.Type{Classic: classicTypes, Offset64: classicTypes, CDF5: allTypes} {
		var vars []VarSpec
		for _, kind := range types {
			// Odd sizes are padded between records, unless the variable is alone.
			for n, d := range [][]store.Dim{nil, dims(7), dims(3, 5, 37), recordDims(4), recordDims(4, 3, 5)} {
				vars = append(vars, VarSpec{Name: fmt.Sprint(kind, "_", n), Type: kind, Dims: d})
			}
		}
		files := [][]VarSpec{vars}
		for n := range vars {
			files = append(files, vars[n:n+1])
		}
		for _, vars := range files {
			path, values := sample(t, format, vars...)
			all := mustArrays(t, path)
			for name, stored := range values {
				expectValues(t, all[name], stored, 8)
			}
		}
	}
}

func TestNetCDF4GivesWhatWasWrittenByTheExpectedPath(t *testing.T) {
	ragged := []int{2, 3, 35}
	for name, c := range map[string]struct {
		spec VarSpec
		want storage
	}{
		"scalar":     {VarSpec{}, flat},
		"contiguous": {VarSpec{Dims: dims(3, 7, 41)}, flat},
		"records":    {VarSpec{Dims: recordDims(3, 7, 41)}, plain},
		"chunked":    {VarSpec{Dims: dims(3, 7, 41), Chunk: ragged}, plain},
		"shuffled":   {VarSpec{Dims: dims(3, 7, 41), Chunk: ragged, Shuffle: true}, filtered},
		"deflated":   {VarSpec{Dims: dims(3, 7, 41), Chunk: ragged, Deflate: 1}, filtered},
		"both":       {VarSpec{Dims: recordDims(3, 7, 41), Chunk: ragged, Deflate: 1, Shuffle: true}, filtered},
		"oversize":   {VarSpec{Dims: recordDims(3, 7), Chunk: []int{8, 7}, Deflate: 1, Shuffle: true}, filtered},
		"rank 6":     {VarSpec{Dims: dims(2, 3, 2, 3, 2, 3), Chunk: []int{1, 2, 2, 2, 1, 2}, Deflate: 1}, filtered},
		"checksum":   {VarSpec{Dims: dims(3, 7, 41), Chunk: ragged, Deflate: 1, Shuffle: true, Checksum: true}, viaLibrary},
	} {
		t.Run(name, func(t *testing.T) {
			var vars []VarSpec
			for _, kind := range allTypes {
				for _, big := range []bool{false, true} {
					v := c.spec
					v.Name, v.Type, v.BigEndian = fmt.Sprint(kind, "_", big), kind, big
					vars = append(vars, v)
				}
			}
			path, values := sample(t, NetCDF4, vars...)
			all := mustArrays(t, path)
			for name, stored := range values {
				if storageOf(all[name]) != c.want {
					t.Errorf("%s has storage %d, want %d", name, storageOf(all[name]), c.want)
				}
				expectValues(t, all[name], stored, 8)
			}
		})
	}
}

func TestBoxesOfALargeArrayAreReadInPieces(t *testing.T) {
	for _, format := range []Kind{Offset64, NetCDF4} {
		path, values := sample(t, format,
			VarSpec{Name: "v", Type: store.Float64, Dims: dims(5, 30, 1100)}, VarSpec{Name: "r", Type: store.Int16, Dims: recordDims(5, 30, 1100)})
		all := mustArrays(t, path)
		for name, stored := range values {
			expectValues(t, all[name], stored, 15)
		}
	}
}

func TestWhatWasNeverWrittenIsFill(t *testing.T) {
	// Record 1 is a hole, and the variable ends within a chunk, short of the dimension.
	for _, c := range []struct {
		spec VarSpec
		fill float64
	}{
		{VarSpec{Type: store.Float32, Chunk: []int{1, 3}}, 9.969209968386869e36},
		{VarSpec{Type: store.Int16, Chunk: []int{2, 3}, Deflate: 1}, -32767},
		{VarSpec{Type: store.Int32, Chunk: []int{2, 3}, Checksum: true}, -2147483647},
		{VarSpec{Type: store.Float64, Chunk: []int{1, 4}, Deflate: 1, Attrs: store.Attrs{"_FillValue": store.Numbers(store.Float64, math.NaN())}}, math.NaN()},
		{VarSpec{Type: store.Int8, Chunk: []int{1, 3}, Attrs: store.Attrs{"_FillValue": store.Numbers(store.Int8, 9)}}, 9},
		{VarSpec{Type: store.Float32, Chunk: []int{2, 3}, BigEndian: true}, 9.969209968386869e36},
		{VarSpec{Type: store.Int16, Chunk: []int{2, 3}, BigEndian: true, Checksum: true, Attrs: store.Attrs{"_FillValue": store.Numbers(store.Int16, 258)}}, 258},
		{VarSpec{Type: store.Int64, Chunk: []int{1, 3}}, -9223372036854775806},
		{VarSpec{Type: store.Uint64, Chunk: []int{1, 3}}, 18446744073709551614},
	} {
		path := filepath.Join(t.TempDir(), "holes.nc")
		v, untouched := c.spec, c.spec
		v.Name, v.Dims, untouched.Name, untouched.Dims = "v", recordDims(6, 4), "untouched", recordDims(6, 4)
		w, err := Create(path, NetCDF4, nil, []VarSpec{v, untouched, {Name: "time", Type: store.Int32, Dims: recordDims(6)}})
		check(t, err)
		w.Put("time", []float64{1, 2, 3, 4, 5, 6})
		w.Put("v", []float64{1, 2, 3, 4}, 0)
		w.Put("v", []float64{5, 6, 7, 8}, 2)
		check(t, w.Close())

		all, hole := mustArrays(t, path), slices.Repeat([]float64{c.fill}, 4)
		expectValues(t, all["v"], slices.Concat([]float64{1, 2, 3, 4}, hole, []float64{5, 6, 7, 8}, hole, hole, hole), 30)
		expectValues(t, all["untouched"], slices.Repeat(hole, 6), 5)
		if direct := storageOf(all["v"]) != viaLibrary; direct == v.Checksum {
			t.Errorf("%+v: read directly is %v", v, direct)
		}
	}
}

func TestVariableNamedLikeADimensionIsNotTakenForIt(t *testing.T) {
	for want, v := range map[storage]VarSpec{flat: {}, filtered: {Deflate: 1}, viaLibrary: {Checksum: true}} {
		v.Name, v.Type, v.Dims = "b5", store.Float32, dims(5)
		path, values := sample(t, NetCDF4, VarSpec{Name: "other", Type: store.Float32, Dims: dims(3, 5)}, v)
		a := mustArrays(t, path)["b5"]
		if expectValues(t, a, values["b5"], 3); storageOf(a) != want {
			t.Errorf("the storage is %d, want %d", storageOf(a), want)
		}
	}
}

// libnetcdf opens a variable again if a chunk is larger than its usual cache.
func TestLargeChunkOfAVariableNamedLikeADimensionIsRead(t *testing.T) {
	path, values := sample(t, NetCDF4, VarSpec{Name: "other", Type: store.Float32, Dims: dims(5)},
		VarSpec{Name: "a5", Type: store.Float64, Dims: recordDims(5), Chunk: []int{2<<20 + 1}, Deflate: 1})
	f, err := Open(path)
	check(t, err)
	if got, err := f.Var("a5").Floats(); err != nil || !slices.Equal(got, values["a5"]) {
		t.Errorf("got %v, %v, want %v", got, err, values["a5"])
	}
	check(t, f.Close())
}

func TestSelectionOutsideTheArrayIsAnError(t *testing.T) {
	path, _ := sample(t, Classic, VarSpec{Name: "v", Type: store.Float64, Dims: dims(2, 3)})
	a := mustArrays(t, path)["v"]
	for _, box := range [][2]int{{-1, 1}, {0, 4}, {3, 1}, {1, -1}, {2, math.MaxInt}} {
		s := store.Selection{Start: [store.MaxRank]int{0, box[0]}, Count: [store.MaxRank]int{1, box[1]}, Stride: [store.MaxRank]int{3, 1}}
		expectError(t, store.Read(&store.Reader{}, a, s, make([]float64, 6)), path, "variable v", "outside")
	}
	check(t, store.Read[float64](&store.Reader{}, a, store.Selection{Count: [store.MaxRank]int{2, 0}}, nil))
}

func TestShortDestinationPanicsWhateverItsCapacity(t *testing.T) {
	path, _ := sample(t, Classic, VarSpec{Name: "v", Type: store.Float64, Dims: dims(6)})
	a := mustArrays(t, path)["v"]
	s, n := everything(a)
	defer func() {
		if recover() == nil {
			t.Error("Read wrote past the end of dst")
		}
	}()
	_ = store.Read(&store.Reader{}, a, s, make([]float64, n-1, n))
}
