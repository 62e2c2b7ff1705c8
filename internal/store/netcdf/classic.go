package netcdf

import (
	"bufio"
	"io"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// classicSignature starts a file of any of the classic kinds.
const classicSignature = "CDF"

// A classicHeader says where the variables of a classic, 64-bit-offset or CDF-5 file lie. libnetcdf does not tell
// that. It also reads zeros past the end of a file, so the length of the file is checked here.
type classicHeader struct {
	vars        []classicVar // in the order of their ids
	recordBytes int64        // from one record to the next
}

type classicVar struct {
	begin  int64 // the address of the first value
	bytes  int64 // of one record if the variable has records, and otherwise of all its values
	record bool  // whether the variable has records
}

// These tags start the three kinds of list in a header.
const (
	tagDims  = 10
	tagVars  = 11
	tagAttrs = 12
)

// These are the longest name and the most dimensions that libnetcdf writes. When it reads, it copies whatever
// it finds into buffers of these sizes, so a header must be checked against them first.
const (
	maxName = 256  // NC_MAX_NAME
	maxDims = 1024 // NC_MAX_VAR_DIMS
)

// maxInteger is the largest number that a header may hold. A few such numbers can be added without overflow.
const maxInteger = 1 << 60

// readClassicHeader parses the header of a file, and checks that the file is long enough for all its variables.
func readClassicHeader(r io.ReaderAt, fileSize int64) (*classicHeader, error) {
	p := &headerParser{input: bufio.NewReader(io.NewSectionReader(r, 0, fileSize)), fileSize: fileSize}
	switch version := p.integer(4) & 0xff; version {
	case 1:
		p.countBytes, p.offsetBytes = 4, 4
	case 2:
		p.countBytes, p.offsetBytes = 4, 8
	case 5:
		p.countBytes, p.offsetBytes = 8, 8
	default:
		return nil, store.Corruptf("there is no NetCDF format %d", version)
	}
	records := p.integer(p.countBytes)
	var dimLengths []int64
	p.list(tagDims, func() { dimLengths = append(dimLengths, p.integer(p.countBytes)) })
	p.skipAttrs()
	var vars []classicVar
	p.list(tagVars, func() { vars = append(vars, p.variable(dimLengths)) })
	if p.failed {
		return nil, store.Corruptf("its header is incomplete or makes no sense")
	}

	header := &classicHeader{vars: vars, recordBytes: recordSize(vars)}
	if needed := header.leastFileSize(records); fileSize < needed {
		return nil, store.Corruptf("it has %d bytes, but its header calls for %d", fileSize, needed)
	}
	return header, nil
}

// recordSize returns the bytes from one record to the next. Each variable's part of a record is padded, unless only
// one variable has records.
func recordSize(vars []classicVar) int64 {
	var count int
	var total, unpadded int64
	for _, v := range vars {
		if v.record {
			count++
			unpadded = v.bytes
			total = min(total+padded(v.bytes), maxInteger)
		}
	}
	if count == 1 {
		return unpadded
	}
	return total
}

// leastFileSize returns the address at which the last value ends.
func (h *classicHeader) leastFileSize(records int64) (size int64) {
	for _, v := range h.vars {
		switch {
		case !v.record:
			size = max(size, v.begin+v.bytes)
		case records > 0:
			size = max(size, v.begin+store.Product(records-1, h.recordBytes)+v.bytes)
		}
	}
	return size
}

// padded rounds a size up to a multiple of 4.
func padded(bytes int64) int64 { return (bytes + 3) &^ 3 }

// A headerParser reads the parts of a classic header. Once it has failed, every number that it reads is 0.
type headerParser struct {
	input       *bufio.Reader
	fileSize    int64
	countBytes  int // the width of a count or a length
	offsetBytes int // the width of an address
	failed      bool
}

// integer reads a big-endian integer of the given width.
func (p *headerParser) integer(bytes int) int64 {
	var value uint64
	for range bytes {
		b, err := p.input.ReadByte()
		if err != nil {
			p.failed = true
		}
		value = value<<8 | uint64(b)
	}
	if p.failed || value > maxInteger {
		p.failed = true
		return 0
	}
	return int64(value)
}

// count reads a count, which must not be above the limit.
func (p *headerParser) count(limit int64) int64 {
	count := p.integer(p.countBytes)
	if count > limit {
		p.failed = true
		return 0
	}
	return count
}

// skip passes over some bytes and their padding.
func (p *headerParser) skip(bytes int64) {
	if _, err := p.input.Discard(int(padded(bytes))); err != nil {
		p.failed = true
	}
}

// typeSize reads a type, and returns the bytes in one of its values.
func (p *headerParser) typeSize() int64 {
	t := store.Type(p.integer(4))
	if t < store.Int8 || t > store.Uint64 {
		p.failed = true
		return 0
	}
	return int64(t.Size())
}

// list reads a list. It skips the name of each member, and calls readMember for the rest.
func (p *headerParser) list(wantTag int64, readMember func()) {
	tag := p.integer(4)
	members := p.count(p.fileSize)
	if members > 0 && tag != wantTag {
		p.failed = true
	}
	for range members {
		if p.failed {
			return
		}
		p.skip(p.count(maxName))
		readMember()
	}
}

func (p *headerParser) skipAttrs() {
	p.list(tagAttrs, func() {
		valueBytes := p.typeSize()
		p.skip(valueBytes * p.count(p.fileSize))
	})
}

// variable reads what follows the name of a variable. In dimLengths, the unlimited dimension has the length 0.
func (p *headerParser) variable(dimLengths []int64) (v classicVar) {
	values := int64(1)
	for d := range p.count(maxDims) {
		id := p.count(int64(len(dimLengths)) - 1)
		if p.failed {
			return v
		}
		if d == 0 && dimLengths[id] == 0 {
			v.record = true
		} else {
			values = store.Product(values, dimLengths[id])
		}
	}
	p.skipAttrs()
	v.bytes = store.Product(values, p.typeSize())
	p.integer(p.countBytes) // The header states the size here, but that number overflows in large files.
	v.begin = p.integer(p.offsetBytes)
	return v
}
