package netcdf

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

var (
	classicTypes = []store.Type{store.Int8, store.Int16, store.Int32, store.Float32, store.Float64}
	allTypes     = storetest.NumericTypes()
	kinds        = map[string]Kind{"classic": Classic, "offset64": Offset64, "cdf5": CDF5, "netcdf4": NetCDF4}

	dims         = storetest.Dims
	expectValues = storetest.ExpectValues
	expectError  = storetest.ExpectError
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recordDims returns an unlimited dimension, followed by fixed ones.
func recordDims(records int, lengths ...int) []store.Dim {
	return append([]store.Dim{{Name: "time", Len: records, Unlimited: true}}, dims(lengths...)...)
}

// sample writes a file of noise, and returns its path and the values of each variable.
func sample(t testing.TB, kind Kind, vars ...VarSpec) (path string, values map[string][]float64) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "sample.nc")
	w, err := Create(path, kind, store.Attrs{"title": store.Text("noise")}, vars)
	check(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	values = map[string][]float64{}
	for _, v := range vars {
		values[v.Name] = storetest.Noise(random, v.Type, v.Dims)
		w.Put(v.Name, values[v.Name])
	}
	check(t, w.Close())
	return path, values
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// newPool returns a pool that is closed at the end of the test.
func newPool(t testing.TB) *store.Pool {
	pool := store.NewPool()
	t.Cleanup(pool.Close)
	return pool
}

// arraysIn returns the arrays of a file's numeric variables, and closes its dataset.
func arraysIn(t testing.TB, pool *store.Pool, path string) map[string]*store.Array {
	t.Helper()
	dataset, err := Format().Open(path, pool)
	check(t, err)
	arrays := map[string]*store.Array{}
	for _, v := range dataset.Vars {
		if v.Type.Numeric() {
			arrays[v.Name], err = v.Array()
			check(t, err)
		}
	}
	check(t, dataset.Close())
	return arrays
}

// arraysOf is arraysIn with a pool of its own.
func arraysOf(t testing.TB, path string) map[string]*store.Array {
	t.Helper()
	return arraysIn(t, newPool(t), path)
}

func readWhole(a *store.Array) error {
	return store.Read(&store.Reader{}, a, a.All(), make([]float64, store.Product(a.Shape...)))
}

// A storage names the way in which an array is read.
type storage string

const (
	flat       storage = "flat"            // one run of bytes, or one for each record
	rawChunks  storage = "raw chunks"      // chunks with no filter
	filtered   storage = "filtered chunks" // chunks that are decoded without HDF5
	viaLibrary storage = "through HDF5"    // chunks that the HDF5 library decodes
)

// leaveChecksumsToLibrary makes the test's variables that have checksums go through HDF5. Create can write no
// storage that always does.
func leaveChecksumsToLibrary(t *testing.T) {
	usual := ownFilters
	ownFilters = slices.DeleteFunc(slices.Clone(usual), func(id int) bool { return id == filterChecksum })
	t.Cleanup(func() { ownFilters = usual })
}

func storageOf(a *store.Array) storage {
	switch a.Layout().Decoder.(type) {
	case *libraryDecoder:
		return viaLibrary
	case *indexedChunks, *chunkStacks:
		return filtered
	}
	if a.Chunking() != nil {
		return rawChunks
	}
	return flat
}

func expectStorage(t *testing.T, a *store.Array, want storage) {
	t.Helper()
	if got := storageOf(a); got != want {
		t.Errorf("the storage of %s is %q, want %q", a.Name, got, want)
	}
}
