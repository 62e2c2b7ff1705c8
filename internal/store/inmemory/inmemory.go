// Package inmemory makes a [store.Dataset] from values in memory. It is the simplest format, and it needs no C.
package inmemory

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Variable describes one array and holds its values.
type Variable struct {
	Name  string
	Type  store.Type
	Dims  []store.Dim
	Attrs store.Attrs

	// Values holds the numbers of a numeric variable, in row-major order.
	Values []float64
	// Rows holds the strings of a 2-D variable of type Char. A short row is padded with zeros.
	Rows []string
	// Chunks is the shape of a chunk, and may be nil. A variable that has chunks is read as a compressed one is:
	// each chunk is fetched whole, and can be cached.
	Chunks []int
}

// New returns a dataset that holds the variables. The path names the dataset in messages.
//
// New copies the values, and stores them in each variable's type. So it rounds those of a Float32 variable, and drops
// the fraction from those of an integer variable. A value that is beyond the range of its type is an error.
// The attributes are not copied, and must not be changed afterwards.
func New(path string, attrs store.Attrs, vars ...Variable) (*store.Dataset, error) {
	var headers []*store.Var
	var stored driver
	for _, v := range vars {
		if slices.ContainsFunc(headers, func(other *store.Var) bool { return other.Name == v.Name }) {
			return nil, fmt.Errorf("%s: variable %s is given twice", path, v.Name)
		}
		header := &store.Var{Name: v.Name, Type: v.Type, Dims: slices.Clone(v.Dims)}
		layout, err := v.layout(header.Shape())
		if err != nil {
			return nil, fmt.Errorf("%s: variable %s: %w", path, v.Name, err)
		}
		headers = append(headers, header)
		stored = append(stored, storedVar{attrs: v.Attrs, layout: layout})
	}
	return store.NewDataset(path, nil, attrs, headers, stored), nil
}

// A driver is the [store.Driver] of a dataset in memory. It lists the variables in their order.
type driver []storedVar

type storedVar struct {
	attrs  store.Attrs
	layout store.Layout
}

func (d driver) Attrs(v *store.Var) (store.Attrs, error)   { return d[v.Index()].attrs, nil }
func (d driver) Layout(v *store.Var) (store.Layout, error) { return d[v.Index()].layout, nil }
func (d driver) Close() error                              { return nil }

// layout checks a variable and stores its values.
func (v *Variable) layout(shape []int) (store.Layout, error) {
	if slices.ContainsFunc(shape, func(length int) bool { return length < 0 }) {
		return store.Layout{}, fmt.Errorf("its shape %v has a negative length", shape)
	}
	encode := v.encodeNumbers
	if v.Type == store.Char {
		encode = v.encodeRows
	}
	data, err := encode(shape)
	if err != nil {
		return store.Layout{}, err
	}
	if v.Chunks == nil {
		return store.Layout{Memory: data}, nil
	}
	if len(v.Chunks) != len(shape) || slices.ContainsFunc(v.Chunks, func(length int) bool { return length < 1 }) {
		return store.Layout{}, fmt.Errorf("its chunks of %v do not suit its shape %v", v.Chunks, shape)
	}
	decoder := &chunkCutter{data: data, shape: shape, valueBytes: v.Type.Size()}
	return store.Layout{Chunk: slices.Clone(v.Chunks), Decoder: decoder}, nil
}

func (v *Variable) encodeNumbers(shape []int) ([]byte, error) {
	if !v.Type.Numeric() {
		return nil, fmt.Errorf("its type is %v, but only numbers and characters can be stored", v.Type)
	}
	if v.Rows != nil {
		return nil, fmt.Errorf("it has rows of text, but its type is %v", v.Type)
	}
	if count := store.Product(shape...); count != int64(len(v.Values)) {
		return nil, fmt.Errorf("it has %d values, but its shape %v calls for %d", len(v.Values), shape, count)
	}
	size := v.Type.Size()
	data := make([]byte, len(v.Values)*size)
	for i, x := range v.Values {
		if !inRange(x, v.Type) {
			return nil, fmt.Errorf("its value %v is beyond the range of %v", x, v.Type)
		}
		v.Type.Put(data[i*size:], x)
	}
	return data, nil
}

// inRange reports whether a numeric type can hold x, apart from rounding. It allows 2^63 for Int64 and 2^64 for
// Uint64, because those are the floats nearest to the largest values of these types.
func inRange(x float64, t store.Type) bool {
	count := math.Ldexp(1, 8*t.Size()) // An integer type has this many values.
	switch t {
	case store.Float64:
		return true
	case store.Float32:
		return math.IsInf(x, 0) || !math.IsInf(float64(float32(x)), 0)
	case store.Int8, store.Int16, store.Int32, store.Int64:
		return -count/2 <= x && x <= count/2-1
	default:
		return 0 <= x && x <= count-1
	}
}

func (v *Variable) encodeRows(shape []int) ([]byte, error) {
	if len(shape) != 2 || v.Values != nil {
		return nil, errors.New("a variable of characters must have two dimensions, and rows in place of values")
	}
	if len(v.Rows) != shape[0] {
		return nil, fmt.Errorf("it has %d rows, but its shape %v calls for %d", len(v.Rows), shape, shape[0])
	}
	if count := store.Product(shape...); count > store.MaxValues {
		return nil, fmt.Errorf("its %d characters are more than the limit of %d", count, store.MaxValues)
	}
	width := shape[1]
	data := make([]byte, len(v.Rows)*width)
	for n, row := range v.Rows {
		if len(row) > width {
			return nil, fmt.Errorf("it has no room for %q", row)
		}
		copy(data[n*width:], row)
	}
	return data, nil
}

// A chunkCutter is a [store.ChunkDecoder] that cuts chunks out of a whole array in memory.
type chunkCutter struct {
	data       []byte
	shape      []int
	valueBytes int
}

// Decode gives only the part of a chunk that is inside the array.
func (c *chunkCutter) Decode(chunk store.Chunk, block *store.Block, _ *[]byte) error {
	start, count := chunk.Box()
	rank := len(c.shape)
	size := int(store.Product(count[:rank]...)) * c.valueBytes
	block.Shape = count
	block.Data = c.appendBox(slices.Grow(block.Data[:0], size), 0, 0, start[:rank], count[:rank])
	return nil
}

// appendBox appends a box of the array to dst. The dimensions before d are already fixed, and index is the row-major
// index in those dimensions alone.
func (c *chunkCutter) appendBox(dst []byte, d, index int, start, count []int) []byte {
	if len(c.shape) == 0 {
		return append(dst, c.data...)
	}
	first := index*c.shape[d] + start[d]
	if d == len(c.shape)-1 {
		return append(dst, c.data[first*c.valueBytes:][:count[d]*c.valueBytes]...)
	}
	for n := range count[d] {
		dst = c.appendBox(dst, d+1, first+n, start, count)
	}
	return dst
}
