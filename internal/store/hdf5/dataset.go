package hdf5

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Storage is a way to keep the values of a dataset.
type Storage int

// These are the kinds of storage.
const (
	Flat      Storage = iota // one run of bytes
	Chunked                  // chunks, which an index lists
	Elsewhere                // in other files or other datasets
)

// A Dataset says how the values of an array are stored. It holds on to no file, and is safe for concurrent use.
type Dataset struct {
	Space
	Type    Type
	Storage Storage
	Address int64    // of flat values or of the index of chunks; NoAddress if nothing was written
	Chunk   []int    // the shape of a chunk
	Filters []Filter // in the order in which they were applied
	Fills   bool     // whether HDF5 gives a value to what was never written
	Fill    float64

	geometry geometry
	index    indexLayout
}

// A Filter is a step in the encoding of chunks.
type Filter struct {
	ID         int
	Name       string // may be empty
	Parameters []int
}

func (r *reader) readDataset(h *header) *Dataset {
	d := &Dataset{
		Space: parseSpace(h.one(messageDataspace)), Type: parseType(h.one(messageDatatype)),
		geometry: r.geometry,
	}
	d.parseLayout(h.one(messageLayout))
	if h.has(messageExternalFiles) {
		d.Storage = Elsewhere
	}
	if h.has(messageFilters) && d.Storage == Chunked {
		d.Filters = parseFilters(h.one(messageFilters))
	}
	d.readFill(h)
	return d
}

// parseLayout parses a layout message.
func (d *Dataset) parseLayout(b *block) {
	const compact, contiguous, chunked, virtual = 0, 1, 2, 3
	const oldestVersion, newestVersion = 3, 5 // HDF5 has written no older one since before NetCDF-4.
	version, class := b.number(1), b.number(1)
	b.require(version >= oldestVersion && version <= newestVersion)
	valueBytes := store.Product(store.Product(d.Shape...), int64(d.Type.Size))
	switch class {
	case compact:
		values := b.part(b.what, b.number(2))
		d.Address = values.start
		b.require(d.Empty || int64(len(values.data)) == valueBytes)
	case contiguous:
		d.Address = b.address()
		size := int64(b.length())
		b.require(d.Empty || d.Address == NoAddress || size == valueBytes && size <= b.reader.size-d.Address)
	case chunked:
		d.Storage = Chunked
		d.parseChunking(b, version)
	case virtual:
		d.Storage = Elsewhere
		list := *b
		if address := b.address(); address != NoAddress {
			sources := list.globalObject()
			sources.checkLastSum() // The HDF5 library reads this list of sources, so it must be sound.
		}
	default:
		b.require(false)
	}
}

// parseChunking parses the rest of the layout message of a dataset in chunks. The size of a value follows the shape of
// a chunk, as one more length.
func (d *Dataset) parseChunking(b *block, version int) {
	var count int
	width := 4
	if version == 3 {
		count, d.Address = b.number(1), b.address()
	} else {
		d.index.flags, count, width = b.number(1), b.number(1), b.number(1)
	}
	b.require(count == len(d.Shape)+1)
	for range d.Shape {
		d.Chunk = append(d.Chunk, b.number(width))
	}
	valueBytes := b.number(width)
	b.require(!slices.Contains(d.Chunk, 0) && (valueBytes == d.Type.Size || !d.Type.Numeric()))
	if version > 3 {
		d.index.parse(b)
		d.Address = b.address()
	}
}

// parseFilters parses a filter pipeline message.
func parseFilters(b *block) (filters []Filter) {
	const firstNamedID, maxFilters = 256, 32
	version, count := b.number(1), b.number(1)
	b.require((version == 1 || version == 2) && count <= maxFilters)
	if version == 1 {
		b.skip(6)
	}
	for range count {
		f := Filter{ID: b.number(2)}
		nameBytes := 0
		if version == 1 || f.ID >= firstNamedID {
			nameBytes = b.number(2)
		}
		b.skip(2) // These flags say whether the filter may be skipped.
		parameters := b.number(2)
		f.Name = untilZero(b.bytes(nameBytes))
		for values := b.part(b.what, 4*parameters); values.left() > 0; {
			f.Parameters = append(f.Parameters, values.number(4))
		}
		if version == 1 {
			b.skip(4 * (parameters % 2))
		}
		b.require(f.ID != 0)
		filters = append(filters, f)
	}
	return filters
}

// readFill finds the value of what was never written. That is 0 unless a message says otherwise.
func (d *Dataset) readFill(h *header) {
	var value *block
	d.Fills = true
	switch {
	case h.has(messageFill):
		value, d.Fills = parseFill(h.one(messageFill))
	case h.has(messageOldFill):
		value = h.one(messageOldFill)
	}
	if value == nil || !d.Type.Numeric() {
		return
	}
	if size := value.number(4); size > 0 {
		value.require(size == d.Type.Size)
		d.Fill = d.Type.parseNumber(value)
	}
}

// parseFill parses a fill value message as far as the size of the value. It returns nil if no value follows.
func parseFill(b *block) (value *block, fills bool) {
	const never = 1
	const flagUndefined, flagHasValue = 1 << 4, 1 << 5
	var when int
	var defined, hasValue bool
	switch version := b.number(1); version {
	case 1, 2:
		b.skip(1) // This says when space is allocated.
		when, defined = b.number(1), b.number(1) != 0
		hasValue = defined
	case 3:
		flags := b.number(1)
		when, defined, hasValue = flags>>2&3, flags&flagUndefined == 0, flags&flagHasValue != 0
	default:
		b.require(false)
	}
	if hasValue {
		value = b
	}
	return value, defined && when != never
}
