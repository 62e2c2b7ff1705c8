package store_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

// This file holds a made-up format of raw big-endian values. With it, the tests reach every kind of layout without C.

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A storage is one way in which the made-up format lays out a variable.
type storage string

const (
	flat           storage = "flat"
	records        storage = "records"         // flat, with a gap after each index of the first dimension
	rawChunks      storage = "raw chunks"      // read through a ChunkLocator
	shuffledChunks storage = "shuffled chunks" // read through a ChunkDecoder
)

var storages = []storage{flat, records, rawChunks, shuffledChunks}

// A rawDriver lists the layouts of the variables.
type rawDriver []store.Layout

func (d rawDriver) Attrs(*store.Var) (store.Attrs, error)     { return nil, nil }
func (d rawDriver) Layout(v *store.Var) (store.Layout, error) { return d[v.Index()], nil }
func (d rawDriver) Close() error                              { return nil }

// storedChunks are the chunks of one variable, which follow each other in the file.
type storedChunks struct {
	file    *store.File
	address int64
	shape   []int
	absent  []int64 // the numbers of the chunks that count as never written
}

func (s *storedChunks) Locate(c store.Chunk) (address int64, written bool, err error) {
	return s.address + c.Number()*int64(c.Bytes()), !slices.Contains(s.absent, c.Number()), nil
}

func (s *storedChunks) Decode(c store.Chunk, block *store.Block, _ *[]byte) error {
	address, written, _ := s.Locate(c)
	block.Absent = !written
	block.Shuffled = true
	block.Data = slices.Grow(block.Data[:0], c.Bytes())[:c.Bytes()]
	copy(block.Shape[:], s.shape)
	return s.file.ReadData(block.Data, address)
}

// indices returns all the indices of a shape, in row-major order.
func indices(shape []int) [][]int {
	all := [][]int{nil}
	for _, length := range shape {
		var longer [][]int
		for _, index := range all {
			for n := range length {
				longer = append(longer, append(slices.Clone(index), n))
			}
		}
		all = longer
	}
	return all
}

func bigEndian(t store.Type, values []float64) []byte {
	data := make([]byte, len(values)*t.Size())
	for i, x := range values {
		value := data[i*t.Size():][:t.Size()]
		t.Put(value, x)
		if !cpu.IsBigEndian {
			slices.Reverse(value)
		}
	}
	return data
}

func shuffle(data []byte, size int) []byte {
	shuffled := make([]byte, len(data))
	for i, b := range data {
		shuffled[i%size*(len(data)/size)+i/size] = b
	}
	return shuffled
}

// cutIntoChunks returns the values of each chunk. What lies outside the array is 0.
func cutIntoChunks(v storetest.Variable) (chunks [][]float64) {
	var across []int
	for d, dim := range v.Dims {
		across = append(across, (dim.Len+v.Chunks[d]-1)/v.Chunks[d])
	}
	offsets := indices(v.Chunks)
	for _, chunk := range indices(across) {
		values := make([]float64, len(offsets))
		for n, offset := range offsets {
			at := 0
			inside := true
			for d, dim := range v.Dims {
				i := chunk[d]*v.Chunks[d] + offset[d]
				at = at*dim.Len + i
				inside = inside && i < dim.Len
			}
			if inside {
				values[n] = v.Values[at]
			}
		}
		chunks = append(chunks, values)
	}
	return chunks
}

// appendVariable appends a variable to the bytes of a file, and returns its layout.
func appendVariable(data []byte, how storage, v storetest.Variable) ([]byte, store.Layout) {
	layout := store.Layout{Address: int64(len(data)), Swapped: !cpu.IsBigEndian}
	switch {
	case how == records && len(v.Dims) > 0:
		gap := make([]byte, 8)
		for record := range slices.Chunk(v.Values, len(v.Values)/v.Dims[0].Len) {
			data = slices.Concat(data, bigEndian(v.Type, record), gap)
			layout.RecordBytes = int64(len(record)*v.Type.Size() + len(gap))
		}
	case how == rawChunks || how == shuffledChunks:
		layout.Chunk = v.Chunks
		for _, values := range cutIntoChunks(v) {
			chunk := bigEndian(v.Type, values)
			if how == shuffledChunks {
				chunk = shuffle(chunk, v.Type.Size())
			}
			data = append(data, chunk...)
		}
	default:
		data = append(data, bigEndian(v.Type, v.Values)...)
	}
	return data, layout
}

// writeRaw writes a file and opens it. It also returns the driver, whose layouts a test may change.
func writeRaw(t testing.TB, pool *store.Pool, how storage, vars ...storetest.Variable) (*store.Dataset, rawDriver) {
	t.Helper()
	var data []byte
	var headers []*store.Var
	layouts := make(rawDriver, len(vars))
	for n, v := range vars {
		data, layouts[n] = appendVariable(data, how, v)
		headers = append(headers, &store.Var{Name: v.Name, Type: v.Type, Dims: v.Dims})
	}
	path := filepath.Join(t.TempDir(), "values.data")
	check(t, os.WriteFile(path, data, 0o600))
	file, err := store.NewFile(path, pool)
	check(t, err)
	for n, layout := range layouts {
		chunks := &storedChunks{file: file, address: layout.Address, shape: layout.Chunk}
		switch how {
		case rawChunks:
			layouts[n].Locator = chunks
		case shuffledChunks:
			layouts[n].Decoder = chunks
		}
	}
	return store.NewDataset(path, file, nil, headers, layouts), layouts
}

// noise returns a Float32 variable of random values, called v.
func noise(shape, chunks []int) storetest.Variable {
	v := storetest.Variable{Name: "v", Type: store.Float32, Dims: storetest.Dims(shape...), Chunks: chunks}
	v.Values = storetest.Noise(rand.New(rand.NewPCG(1, 2)), v.Type, v.Dims)
	return v
}

func newPool(t testing.TB) *store.Pool {
	pool := store.NewPool()
	t.Cleanup(pool.Close)
	return pool
}

// writeArray writes a file of one variable, and returns its array.
func writeArray(t testing.TB, pool *store.Pool, how storage, v storetest.Variable) *store.Array {
	t.Helper()
	dataset, _ := writeRaw(t, pool, how, v)
	a, err := dataset.Var(v.Name).Array()
	check(t, err)
	return a
}

func readAll(r *store.Reader, a *store.Array) error {
	return store.Read(r, a, a.All(), make([]float64, store.Product(a.Shape...)))
}

func TestEveryKindOfLayoutPassesTheSuiteOfFormats(t *testing.T) {
	for _, how := range storages {
		subject := storetest.Subject{NoAttrs: true, NoText: true, Decodes: how == shuffledChunks}
		subject.Make = func(t *testing.T, pool *store.Pool, _ store.Attrs, vars []storetest.Variable) *store.Dataset {
			dataset, _ := writeRaw(t, pool, how, vars...)
			return dataset
		}
		t.Run(string(how), func(t *testing.T) { storetest.Run(t, subject) })
	}
}
