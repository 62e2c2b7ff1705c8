package storetest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file holds the helpers of the suite. A format's own tests may use them too.

// NumericTypes returns every numeric type.
func NumericTypes() []store.Type {
	return []store.Type{
		store.Int8, store.Int16, store.Int32, store.Int64,
		store.Uint8, store.Uint16, store.Uint32, store.Uint64,
		store.Float32, store.Float64,
	}
}

// Dims returns dimensions that are named by their place and length, such as a3 and b5. So the variables of one
// dataset can share them.
func Dims(lengths ...int) []store.Dim {
	var dims []store.Dim
	for n, length := range lengths {
		dims = append(dims, store.Dim{Name: string(rune('a'+n)) + strconv.Itoa(length), Len: length})
	}
	return dims
}

// Noise returns random values for a variable. The type holds them exactly, and they use its high bytes and its sign.
func Noise(random *rand.Rand, t store.Type, dims []store.Dim) []float64 {
	count := 1
	for _, dim := range dims {
		count *= dim.Len
	}
	values := make([]float64, count)
	for i := range values {
		values[i] = randomValue(random, t)
	}
	return values
}

func randomValue(random *rand.Rand, t store.Type) float64 {
	const lostBits = 0x7ff // A float64 cannot hold the lowest 11 bits of a 64-bit integer.
	unusedBits := 64 - 8*t.Size()
	switch t {
	case store.Float32:
		return float64(float32(random.NormFloat64()))
	case store.Float64:
		return random.NormFloat64()
	case store.Int8, store.Int16, store.Int32, store.Int64:
		return float64(int64(random.Uint64()&^lostBits) >> unusedBits)
	default:
		return float64((random.Uint64() &^ lostBits) >> unusedBits)
	}
}

// RandomBox returns a random box of an array, and the number of values that its destination needs. The box is laid
// out in a random order of its dimensions, and sometimes with gaps.
func RandomBox(random *rand.Rand, shape []int) (s store.Selection, room int) {
	order := random.Perm(len(shape))
	if random.IntN(2) == 0 {
		slices.Sort(order)
	}
	gap := func() int { return random.IntN(5) / 4 } // One gap in five is 1, and the others are 0.
	room = 1 + gap()
	for _, d := range slices.Backward(order) {
		s.Count[d] = shape[d]
		if random.IntN(2) == 0 {
			s.Start[d] = random.IntN(shape[d])
			s.Count[d] = 1 + random.IntN(shape[d]-s.Start[d])
		}
		s.Stride[d] = room
		room = room*s.Count[d] + gap()
	}
	return s, room
}

// ExpectBox compares [store.Read] with a copy that is made value by value from all the stored values. The gaps in the
// destination, and the value after it, must stay as they were. It may be called from any goroutine.
func ExpectBox[F store.Float](
	t *testing.T, r *store.Reader, a *store.Array, s store.Selection, room int, all []float64,
) {
	t.Helper()
	const untouched = -0.125
	got := slices.Repeat([]F{untouched}, room+1)
	want := slices.Clone(got)
	var copyValues func(d, from, to int)
	copyValues = func(d, from, to int) {
		if d == len(a.Shape) {
			want[to] = F(all[from])
			return
		}
		for n := range s.Count[d] {
			copyValues(d+1, from*a.Shape[d]+s.Start[d]+n, to+n*s.Stride[d])
		}
	}
	copyValues(0, 0, 0)

	if err := store.Read(r, a, s, got[:room]); err != nil {
		t.Error(err)
		return
	}
	for i := range want {
		if !sameBits(float64(got[i]), float64(want[i])) {
			t.Errorf("%s: %s %v, %+v: value %d is %v, want %v", a.Path, a.Name, a.Shape, s, i, got[i], want[i])
			return
		}
	}
}

// sameBits takes any two NaNs as the same.
func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// ExpectValues reads all of an array, and then some random boxes of it. It reads each as float64 without a cache, and
// as float32 with one.
func ExpectValues(t *testing.T, a *store.Array, all []float64, boxes int) {
	t.Helper()
	room := int(store.Product(a.Shape...))
	if room != len(all) {
		t.Fatalf("%s has the shape %v, want %d values", a.Name, a.Shape, len(all))
	}
	if room == 0 {
		return
	}
	random := rand.New(rand.NewPCG(3, 4))
	alone := &store.Reader{}
	cached := &store.Reader{Cache: &store.Cache{}}
	s := a.All()
	for n := 0; n <= boxes && !t.Failed(); n++ {
		for _, chunk := range cached.Cache.Hold(slices.Collect(a.Granules(s))) {
			check(t, cached.Load(chunk))
		}
		ExpectBox[float64](t, alone, a, s, room, all)
		ExpectBox[float32](t, cached, a, s, room, all)
		s, room = RandomBox(random, a.Shape)
	}
}

// ExpectError checks that there is an error, and that its text holds all the parts.
func ExpectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
