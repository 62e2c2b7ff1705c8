package netcdf

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

var (
	classicTypes = []store.Type{store.Int8, store.Int16, store.Int32, store.Float32, store.Float64}
	allTypes     = append([]store.Type{store.Uint8, store.Uint16, store.Uint32, store.Int64, store.Uint64}, classicTypes...)
	formats      = map[string]Kind{"classic": Classic, "offset64": Offset64, "cdf5": CDF5, "netcdf4": NetCDF4}
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dims names dimensions by their place and length, so that variables share them.
func dims(lengths ...int) (d []store.Dim) {
	for n, length := range lengths {
		d = append(d, store.Dim{Name: string(rune('a'+n)) + strconv.Itoa(length), Len: length})
	}
	return d
}

func recordDims(records int, lengths ...int) []store.Dim {
	return append([]store.Dim{{Name: "time", Len: records, Unlimited: true}}, dims(lengths...)...)
}

// noise returns values that the variable's type holds exactly, and that use its
// high bytes and its sign.
func noise(rng *rand.Rand, v VarSpec) []float64 {
	n := 1
	for _, d := range v.Dims {
		n *= d.Len
	}
	values := make([]float64, n)
	for i := range values {
		bits := rng.Uint64()
		values[i] = [...]float64{
			store.Int8: float64(int8(bits)), store.Int16: float64(int16(bits)), store.Int32: float64(int32(bits)), store.Int64: float64(int64(bits) &^ 0x7ff),
			store.Uint8: float64(uint8(bits)), store.Uint16: float64(uint16(bits)), store.Uint32: float64(uint32(bits)), store.Uint64: float64(bits &^ 0x7ff),
			store.Float32: float64(float32(rng.NormFloat64())), store.Float64: rng.NormFloat64(),
		}[v.Type]
	}
	return values
}

// sample writes a file of noise, and returns its path and its values.
func sample(t testing.TB, format Kind, vars ...VarSpec) (string, map[string][]float64) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sample.nc")
	t.Cleanup(closeTestFiles)
	w, err := Create(path, format, store.Attrs{"title": store.Text("noise")}, vars)
	check(t, err)
	rng, values := rand.New(rand.NewPCG(1, 2)), map[string][]float64{}
	for _, v := range vars {
		values[v.Name] = noise(rng, v)
		w.Put(v.Name, values[v.Name])
	}
	check(t, w.Close())
	return path, values
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	check(t, err)
	return b
}

// arrays returns the numeric variables of a file, which it closes.
func arrays(path string) (map[string]*store.Array, error) {
	f, err := Format().Open(path, testPool)
	if err != nil {
		return nil, err
	}
	all := map[string]*store.Array{}
	for _, v := range f.Vars {
		if v.Type.Numeric() && err == nil {
			all[v.Name], err = v.Array()
		}
	}
	return all, errors.Join(err, f.Close())
}

func mustArrays(t testing.TB, path string) map[string]*store.Array {
	t.Helper()
	all, err := arrays(path)
	check(t, err)
	return all
}

func readWhole(a *store.Array) error {
	s, n := everything(a)
	return store.Read(&store.Reader{}, a, s, make([]float64, n))
}

// anyBox returns a random box, laid out in a random order of its dimensions and
// sometimes with gaps, and the room that it needs.
func anyBox(rng *rand.Rand, shape []int) (s store.Selection, room int) {
	order := rng.Perm(len(shape))
	if rng.IntN(2) == 0 {
		slices.Sort(order)
	}
	room = 1 + rng.IntN(5)/4
	for _, d := range slices.Backward(order) {
		if s.Count[d] = shape[d]; rng.IntN(2) == 0 {
			s.Start[d] = rng.IntN(shape[d])
			s.Count[d] = 1 + rng.IntN(shape[d]-s.Start[d])
		}
		s.Stride[d], room = room, room*s.Count[d]+rng.IntN(5)/4
	}
	return s, room
}

// expectBox compares Read with a copy made value by value. Gaps must stay as they were.
func expectBox[F store.Float](t *testing.T, r *store.Reader, a *store.Array, s store.Selection, room int, stored []float64) {
	t.Helper()
	got := slices.Repeat([]F{-0.125}, room+1)
	want := slices.Clone(got)
	var copyFrom func(d, from, to int)
	copyFrom = func(d, from, to int) {
		if d == len(a.Shape) {
			want[to] = F(stored[from])
			return
		}
		for n := range s.Count[d] {
			copyFrom(d+1, from*a.Shape[d]+s.Start[d]+n, to+n*s.Stride[d])
		}
	}
	copyFrom(0, 0, 0)
	if err := store.Read(r, a, s, got[:room]); err != nil {
		t.Error(err)
		return
	}
	for i := range want {
		if !same(float64(got[i]), float64(want[i])) {
			t.Errorf("%s: %s %v, %+v: value %d is %v, want %v", a.Path, a.Name, a.Shape, s, i, got[i], want[i])
			return
		}
	}
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// expectValues reads all of an array and some boxes of it, in both precisions,
// with a cache and without.
func expectValues(t *testing.T, a *store.Array, stored []float64, boxes int) {
	t.Helper()
	rng := rand.New(rand.NewPCG(3, 4))
	alone, cached := &store.Reader{}, &store.Reader{Cache: &store.Cache{}}
	s, room := everything(a)
	if room != len(stored) {
		t.Fatalf("%s has the shape %v, want %d values", a.Name, a.Shape, len(stored))
	}
	for n := 0; n <= boxes && room > 0 && !t.Failed(); n++ {
		for _, c := range cached.Cache.Hold(slices.Collect(a.Granules(s))) {
			check(t, cached.Load(c))
		}
		expectBox[float64](t, alone, a, s, room, stored)
		expectBox[float32](t, cached, a, s, room, stored)
		s, room = anyBox(rng, a.Shape)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

var testPool = store.NewPool()

func closeTestFiles() {
	testPool.Close()
	testPool = store.NewPool()
}

func everything(a *store.Array) (store.Selection, int) {
	return a.All(), int(store.Product(a.Shape...))
}

type storage int

const (
	viaLibrary storage = iota // chunks that libnetcdf decodes
	flat                      // one run of bytes, or one for each record
	plain                     // chunks with no filter
	filtered                  // chunks that are shuffled, deflated or both
)

func storageOf(a *store.Array) storage {
	switch a.Layout().Decoder.(type) {
	case *libraryDecoder:
		return viaLibrary
	case *indexedChunks:
		return filtered
	}
	if a.Chunking() != nil {
		return plain
	}
	return flat
}
