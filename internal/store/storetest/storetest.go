// Package storetest holds the tests that every format of package store must pass.
//
// A format's test describes it as a [Subject], and calls [Run]. A format that has several kinds of storage does so
// once for each.
package storetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
)

// A Variable is what the suite asks a format to store. Its Chunks are a suggestion, which a format may ignore.
type Variable = inmemory.Variable

// A Subject is a format under test.
type Subject struct {
	// Make stores the attributes and the variables, and opens the result in the pool. The suite closes the dataset.
	Make func(t *testing.T, pool *store.Pool, attrs store.Attrs, vars []Variable) *store.Dataset

	Types    []store.Type // the numeric types that the format can store; nil means all
	NoAttrs  bool         // whether the format lacks attributes
	NoText   bool         // whether the format lacks variables of characters
	InMemory bool         // whether the arrays have no file
	Decodes  bool         // whether the arrays are in the suggested chunks, and those have to be decoded whole
}

// Run runs the suite.
func Run(t *testing.T, s Subject) {
	if s.Types == nil {
		s.Types = NumericTypes()
	}
	t.Run("HeaderIsAsGiven", s.testHeader)
	t.Run("AttributesAreAsGiven", s.testAttrs)
	t.Run("TextIsReadOnlyAsStrings", s.testText)
	t.Run("EveryTypeAndRankIsRead", s.testTypes)
	t.Run("SpecialFloatsAreKept", s.testSpecialFloats)
	t.Run("BoxesOfALargeArrayAreRead", s.testLargeArray)
	t.Run("SelectionOutsideTheArrayIsAnError", s.testOutside)
	t.Run("ShortDestinationPanicsWhateverItsCapacity", s.testShortDestination)
	t.Run("ReadersWorkConcurrently", s.testConcurrentReaders)
	t.Run("HeldChunkIsDecodedOnce", s.testCache)
	t.Run("ArraysOutliveTheirDatasetAndPool", s.testAfterClose)
	t.Run("ArraysOfADatasetShareOneFile", s.testFile)
}

// noise returns a variable of random values. Its chunks are ragged along each dimension that is longer than 2.
func noise(name string, t store.Type, lengths ...int) Variable {
	v := Variable{Name: name, Type: t, Dims: Dims(lengths...), Chunks: []int{}}
	v.Values = Noise(rand.New(rand.NewPCG(uint64(t), uint64(len(lengths)))), t, v.Dims)
	for _, length := range lengths {
		v.Chunks = append(v.Chunks, length/2+1)
	}
	return v
}

// open makes a dataset that is closed at the end of the test.
func (s Subject) open(t *testing.T, attrs store.Attrs, vars ...Variable) (*store.Dataset, *store.Pool) {
	t.Helper()
	pool := store.NewPool()
	t.Cleanup(pool.Close)
	dataset := s.Make(t, pool, attrs, vars)
	t.Cleanup(func() { check(t, dataset.Close()) })
	return dataset, pool
}

func arrayOf(t *testing.T, dataset *store.Dataset, name string) *store.Array {
	t.Helper()
	a, err := dataset.Var(name).Array()
	check(t, err)
	return a
}

func (s Subject) testHeader(t *testing.T) {
	vars := []Variable{noise("second", s.Types[0], 3, 5), noise("first", store.Float32, 3)}
	dataset, _ := s.open(t, nil, vars...)
	if dataset.Path == "" || len(dataset.Vars) != len(vars) || dataset.Var("absent") != nil {
		t.Fatalf("got the dataset %+v", dataset)
	}
	for n, want := range vars {
		v := dataset.Vars[n]
		if v != dataset.Var(want.Name) || v.Name != want.Name || v.Type != want.Type {
			t.Errorf("variable %d is %+v, want %s of type %v", n, v, want.Name, want.Type)
		}
		if !slices.Equal(v.Dims, want.Dims) {
			t.Errorf("%s has the dimensions %v, want %v", v.Name, v.Dims, want.Dims)
		}
		a := arrayOf(t, dataset, want.Name)
		if a.Path != dataset.Path || a.Name != v.Name || a.Type != v.Type || !slices.Equal(a.Shape, v.Shape()) {
			t.Errorf("%+v has the array %+v", v, a)
		}
	}
}

func (s Subject) testAttrs(t *testing.T) {
	if s.NoAttrs {
		t.Skip("the format has no attributes")
	}
	global := store.Attrs{"title": store.Text("noise"), "count": store.Numbers(store.Int32, 7)}
	v := noise("v", store.Float32, 3)
	v.Attrs = store.Attrs{
		"units":        store.Text("°C"),
		"range":        store.Numbers(store.Int16, -2, 40),
		"scale_factor": store.Numbers(store.Float64, 0.1),
	}
	dataset, _ := s.open(t, global, v, noise("bare", store.Float32, 3))
	if !reflect.DeepEqual(dataset.Attrs, global) {
		t.Errorf("the global attributes are %v, want %v", dataset.Attrs, global)
	}
	attrs, err := dataset.Var("v").Attrs()
	check(t, err)
	if first, found := attrs.Number("range"); !reflect.DeepEqual(attrs, v.Attrs) || !found || first != -2 {
		t.Errorf("the attributes are %v, want %v", attrs, v.Attrs)
	}
	attrs, err = dataset.Var("bare").Attrs()
	check(t, err)
	if _, found := attrs.Number("range"); found || len(attrs) != 0 || attrs.Text("units") != "" {
		t.Errorf("a variable without attributes has %v", attrs)
	}
	ExpectValues(t, arrayOf(t, dataset, "v"), v.Values, 0) // No scale is applied.
}

func (s Subject) testText(t *testing.T) {
	if s.NoText {
		t.Skip("the format has no text")
	}
	names := Variable{Name: "names", Type: store.Char, Dims: Dims(3, 4), Chunks: []int{2, 3}}
	names.Rows = []string{"abcd", "", "é"}
	dataset, _ := s.open(t, nil, names, noise("v", store.Float32, 3, 4))
	if rows, err := dataset.Var("names").Strings(); err != nil || !slices.Equal(rows, names.Rows) {
		t.Errorf("got %q and the error %v, want %q", rows, err, names.Rows)
	}
	_, err := dataset.Var("names").Array()
	ExpectError(t, err, dataset.Path, "variable names")
	_, err = dataset.Var("names").Floats()
	ExpectError(t, err, dataset.Path, "variable names")
	_, err = dataset.Var("v").Strings()
	ExpectError(t, err, dataset.Path, "variable v")
}

func (s Subject) testTypes(t *testing.T) {
	var vars []Variable
	for _, valueType := range s.Types {
		for _, shape := range [][]int{{}, {7}, {1, 75}, {3, 7, 41}, {2, 3, 2, 3, 2, 3}} {
			vars = append(vars, noise(fmt.Sprint(valueType, "_", len(shape)), valueType, shape...))
		}
	}
	dataset, _ := s.open(t, nil, vars...)
	for _, v := range vars {
		if values, err := dataset.Var(v.Name).Floats(); err != nil || !slices.Equal(values, v.Values) {
			t.Errorf("%s: Floats gives other values, or the error %v", v.Name, err)
		}
		ExpectValues(t, arrayOf(t, dataset, v.Name), v.Values, 12)
	}
}

func (s Subject) testSpecialFloats(t *testing.T) {
	v := noise("v", store.Float32, 6)
	v.Values = []float64{math.NaN(), math.Copysign(0, -1), 0x1p-149, math.MaxFloat32, store.Float32.DefaultFill(), 0}
	dataset, _ := s.open(t, nil, v)
	ExpectValues(t, arrayOf(t, dataset, "v"), v.Values, 3)
}

// The array is larger than the most that is fetched from a file together with its gaps.
func (s Subject) testLargeArray(t *testing.T) {
	v := noise("v", store.Float32, 9, 30, 1100)
	dataset, _ := s.open(t, nil, v)
	ExpectValues(t, arrayOf(t, dataset, "v"), v.Values, 15)
}

func (s Subject) testOutside(t *testing.T) {
	dataset, _ := s.open(t, nil, noise("v", store.Float32, 2, 3))
	a := arrayOf(t, dataset, "v")
	for _, columns := range []struct{ start, count int }{{-1, 1}, {0, 4}, {3, 1}, {1, -1}, {2, math.MaxInt}} {
		box := a.All()
		box.Start[1] = columns.start
		box.Count[1] = columns.count
		err := store.Read(&store.Reader{}, a, box, make([]float64, 6))
		ExpectError(t, err, dataset.Path, "variable v", "outside")
	}
	empty := a.All()
	empty.Count[1] = 0
	check(t, store.Read[float64](&store.Reader{}, a, empty, nil))
}

func (s Subject) testShortDestination(t *testing.T) {
	const length = 6
	dataset, _ := s.open(t, nil, noise("v", store.Float32, length))
	a := arrayOf(t, dataset, "v")
	defer func() {
		if recover() == nil {
			t.Error("Read wrote past the end of dst")
		}
	}()
	_ = store.Read(&store.Reader{}, a, a.All(), make([]float32, length-1, length))
}

// In each round, three readers load some chunks into their shared cache. Then they, and one reader without a cache,
// read boxes that the cache may hold only in part.
func (s Subject) testConcurrentReaders(t *testing.T) {
	shape := []int{5, 9, 40}
	vars := []Variable{noise("u", s.Types[0], shape...), noise("v", store.Float32, shape...)}
	dataset, _ := s.open(t, nil, vars...)
	arrays := []*store.Array{arrayOf(t, dataset, "u"), arrayOf(t, dataset, "v")}
	cache := &store.Cache{}
	readers := []*store.Reader{{Cache: cache}, {Cache: cache}, {Cache: cache}, {}}
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		held, _ := RandomBox(random, shape)
		var chunks []store.Chunk
		for _, a := range arrays {
			chunks = slices.AppendSeq(chunks, a.Granules(held))
		}
		LoadConcurrently(t, readers[:3], cache.Hold(chunks))

		var group sync.WaitGroup
		for _, r := range readers {
			box, room := RandomBox(random, shape)
			group.Go(func() {
				for n, a := range arrays {
					ExpectBox[float64](t, r, a, box, room, vars[n].Values)
				}
			})
		}
		group.Wait()
	}
}

// LoadConcurrently shares out the chunks that [store.Cache.Hold] returned, and has each reader load its share on a
// goroutine of its own.
func LoadConcurrently(t *testing.T, readers []*store.Reader, missing []store.Chunk) {
	var group sync.WaitGroup
	for first, r := range readers {
		group.Go(func() {
			for n := first; n < len(missing); n += len(readers) {
				if err := r.Load(missing[n]); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func (s Subject) testCache(t *testing.T) {
	v := noise("v", store.Float32, 4, 10)
	v.Chunks = []int{1, 10}
	dataset, pool := s.open(t, nil, v)
	a := arrayOf(t, dataset, "v")
	chunks := slices.Collect(a.Granules(a.All()))
	if !s.Decodes {
		if a.Granule() != nil || len(chunks) != 0 {
			t.Errorf("the array has %d granules of %v, want none", len(chunks), a.Granule())
		}
		return
	}
	if !slices.Equal(a.Granule(), v.Chunks) || !slices.Equal(a.Chunking(), v.Chunks) || len(chunks) != 4 {
		t.Fatalf("the array has %d granules of %v, and chunks of %v", len(chunks), a.Granule(), a.Chunking())
	}

	r := &store.Reader{Cache: &store.Cache{}}
	loaded := 0
	for _, step := range []struct{ hold, missing []store.Chunk }{
		{hold: slices.Concat(chunks[:2], chunks[:2]), missing: chunks[:2]},
		{hold: chunks[1:], missing: chunks[2:]},
		{hold: chunks, missing: chunks[:1]},
	} {
		missing := r.Cache.Hold(step.hold)
		if !slices.Equal(missing, step.missing) {
			t.Fatalf("%v are missing, want %v", missing, step.missing)
		}
		for _, chunk := range missing {
			check(t, r.Load(chunk))
			loaded++
		}
	}
	ExpectBox[float32](t, r, a, a.All(), len(v.Values), v.Values)
	if decoded := pool.ChunksDecoded(); !s.InMemory && decoded != int64(loaded) {
		t.Errorf("%d chunks were decoded, want only the %d that were loaded", decoded, loaded)
	}
}

func (s Subject) testAfterClose(t *testing.T) {
	v := noise("v", store.Float32, 3, 7)
	pool := store.NewPool()
	dataset := s.Make(t, pool, nil, []Variable{v})
	a := arrayOf(t, dataset, "v")
	check(t, dataset.Close())
	ExpectValues(t, a, v.Values, 3)
	pool.Close()
	ExpectValues(t, a, v.Values, 3)
}

func (s Subject) testFile(t *testing.T) {
	vars := []Variable{noise("u", store.Float32, 3), noise("v", store.Float32, 3)}
	dataset, _ := s.open(t, nil, vars...)
	other, _ := s.open(t, nil, vars...)
	file := arrayOf(t, dataset, "u").File()
	switch {
	case (file == nil) != s.InMemory:
		t.Errorf("the file is %v, and InMemory is %t", file, s.InMemory)
	case file != arrayOf(t, dataset, "v").File():
		t.Error("two arrays of a dataset have different files")
	case file != nil && file == arrayOf(t, other, "u").File():
		t.Error("two datasets have the same file")
	case file.Changed():
		t.Error("an untouched file has changed")
	case file != nil && dataset.Stamp() == "":
		t.Error("the file has no stamp")
	}
}
