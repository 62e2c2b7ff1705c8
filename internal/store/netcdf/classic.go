package netcdf

import (
	"bufio"
	"io"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A classicHeader says where the variables of a classic, 64-bit-offset or CDF-5
// file lie. libnetcdf does not tell, and reads zeros past the end of a file.
type classicHeader struct {
	vars        []classicVar // in the order of their ids
	recordBytes int64        // from one record to the next
}

type classicVar struct {
	begin  int64
	bytes  int64 // of one record, or of the whole
	record bool
}

// classicSignature starts a file of any of the classic formats.
const classicSignature = "CDF"

// The tags of the header's three lists.
const (
	tagDims  = 10
	tagVars  = 11
	tagAttrs = 12
)

// maxName is NC_MAX_NAME, and maxDims NC_MAX_VAR_DIMS. libnetcdf writes nothing
// longer, but would copy what it finds into buffers of these sizes.
const (
	maxName = 256
	maxDims = 1024
)

// A headerReader reads big-endian integers. After an error it returns zeros.
type headerReader struct {
	r          *bufio.Reader
	size       int64 // of the file
	countBytes int
	failed     bool
}

func readClassicHeader(r io.ReaderAt, size int64) (*classicHeader, error) {
	p := &headerReader{r: bufio.NewReader(io.NewSectionReader(r, 0, size)), size: size, countBytes: 4}
	offsetBytes := 8
	switch version := p.integer(4) & 0xff; version {
	case 1:
		offsetBytes = 4
	case 2:
	case 5:
		p.countBytes = 8
	default:
		return nil, store.Corruptf("there is no NetCDF format %d", version)
	}
	records := p.integer(p.countBytes)
	var dims []int64
	p.list(tagDims, func() { dims = append(dims, p.integer(p.countBytes)) })
	p.skipAttrs()

	h := &classicHeader{}
	p.list(tagVars, func() {
		v := classicVar{bytes: 1}
		for d := range p.count(maxDims) {
			switch id := p.count(int64(len(dims)) - 1); {
			case p.failed:
				return
			case dims[id] == 0 && d == 0:
				v.record = true
			default:
				v.bytes = store.Product(v.bytes, dims[id])
			}
		}
		p.skipAttrs()
		v.bytes = store.Product(v.bytes, p.typeSize())
		p.integer(p.countBytes) // the stated size, which overflows in large files
		v.begin = p.integer(offsetBytes)
		h.vars = append(h.vars, v)
	})
	if p.failed {
		return nil, store.Corruptf("its header is incomplete or makes no sense")
	}
	if needed := h.measure(records); size < needed {
		return nil, store.Corruptf("it has %d bytes, but its header calls for %d", size, needed)
	}
	return h, nil
}

// measure sets the record size and returns the least size of the file.
func (h *classicHeader) measure(records int64) (needed int64) {
	var recordVars int
	var only int64
	for _, v := range h.vars {
		if v.record {
			recordVars, only = recordVars+1, v.bytes
			h.recordBytes = min(h.recordBytes+padded(v.bytes), 1<<60)
		}
	}
	if recordVars == 1 {
		h.recordBytes = only // the one case with no padding
	}
	for _, v := range h.vars {
		switch {
		case !v.record:
			needed = max(needed, v.begin+v.bytes)
		case records > 0:
			needed = max(needed, v.begin+store.Product(records-1, h.recordBytes)+v.bytes)
		}
	}
	return needed
}

func padded(n int64) int64 { return (n + 3) &^ 3 }

func (p *headerReader) integer(bytes int) int64 {
	var v uint64
	for range bytes {
		b, err := p.r.ReadByte()
		v, p.failed = v<<8|uint64(b), p.failed || err != nil
	}
	if p.failed = p.failed || v > 1<<60; p.failed {
		return 0
	}
	return int64(v)
}

func (p *headerReader) count(limit int64) int64 {
	n := p.integer(p.countBytes)
	if p.failed = p.failed || n > limit; p.failed {
		return 0
	}
	return n
}

func (p *headerReader) skip(bytes int64) {
	if _, err := p.r.Discard(int(padded(bytes))); err != nil {
		p.failed = true
	}
}

func (p *headerReader) typeSize() int64 {
	t := store.Type(p.integer(4))
	if t < store.Int8 || t > store.Uint64 {
		p.failed = true
		return 0
	}
	return int64(t.Size())
}

// list calls item after the name of each member of a list.
func (p *headerReader) list(tag int64, item func()) {
	found, n := p.integer(4), p.count(p.size)
	p.failed = p.failed || n > 0 && found != tag
	for ; n > 0 && !p.failed; n-- {
		p.skip(p.count(maxName))
		item()
	}
}

func (p *headerReader) skipAttrs() {
	p.list(tagAttrs, func() {
		size := p.typeSize()
		p.skip(size * p.count(p.size))
	})
}
