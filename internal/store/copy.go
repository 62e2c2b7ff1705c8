package store

import (
	"io"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
)

// This file holds the strided copy. It moves values out of one stored block, which is a chunk or a whole flat array.
// Throughout, "from" counts bytes of the block and "to" counts values of the destination.

// A copyPlan describes a copy as nested loops, with the outermost first.
type copyPlan struct {
	from, to int // the offsets of the first value
	rank     int // the number of loops
	loops    [MaxRank]loop
}

// A loop is one level of a copy.
type loop struct {
	count    int
	from, to int // the strides
}

// planCopy plans the copy of the part of a selection that lies in one block. The block starts at origin and has the
// given shape, of which only the part called inside belongs to the array. The plan leaves out loops of one step, and
// joins two loops if one continues where the other ends.
func (a *Array) planCopy(s *Selection, origin, inside, shape [MaxRank]int) (p copyPlan) {
	var innermostFirst [MaxRank]loop
	stride := a.Type.Size()
	for d := len(a.Shape) - 1; d >= 0; d-- {
		if d == 0 && a.layout.RecordBytes != 0 {
			stride = int(a.layout.RecordBytes)
		}
		first := max(s.Start[d], origin[d])
		end := min(s.Start[d]+s.Count[d], origin[d]+inside[d])
		p.from += (first - origin[d]) * stride
		p.to += (first - s.Start[d]) * s.Stride[d]

		outer := loop{count: end - first, from: stride, to: s.Stride[d]}
		inner := &innermostFirst[max(p.rank-1, 0)]
		switch {
		case outer.count == 1:
		case p.rank > 0 && outer.from == inner.count*inner.from && outer.to == inner.count*inner.to:
			inner.count *= outer.count
		default:
			innermostFirst[p.rank] = outer
			p.rank++
		}
		stride *= shape[d]
	}
	for n := range p.rank {
		p.loops[n] = innermostFirst[p.rank-1-n]
	}
	return p
}

// A copier moves values of one array into dst.
type copier[F Float] struct {
	reader *Reader
	array  *Array
	dst    []F
}

// fill writes the array's fill value wherever the loops lead.
func (c *copier[F]) fill(to int, loops []loop) {
	if len(loops) == 0 {
		c.dst[to] = F(c.array.layout.Fill)
		return
	}
	for n := range loops[0].count {
		c.fill(to+n*loops[0].to, loops[1:])
	}
}

// Scattered values are fetched together with the gaps between them, as long as that is cheaper than a system call
// for each row. A small span is always read whole. A large span is read whole if a quarter of it is wanted, unless
// each row is itself larger than a small span.
const (
	smallSpan = 16 << 10 // [bytes]
	largeSpan = 1 << 20  // [bytes]
)

// fromFile copies values from the file, where the first of them lies at address.
func (c *copier[F]) fromFile(f io.ReaderAt, address int64, to int, loops []loop) error {
	if direct := c.directBytes(to, loops); direct != nil {
		err := c.array.file.readFrom(f, direct, address)
		c.toNativeOrder(direct)
		return err
	}
	span := c.array.Type.Size()
	wanted := span
	for _, l := range loops {
		span += (l.count - 1) * l.from
		wanted *= l.count
	}
	hasLongRows := span > wanted && len(loops) > 1 && loops[len(loops)-1].count*c.array.Type.Size() > smallSpan
	if hasLongRows || span > smallSpan && span > min(largeSpan, 4*wanted) {
		return c.fromFileInHalves(f, address, to, loops)
	}
	r := c.reader
	r.span = resized(r.span, span)
	err := c.array.file.readFrom(f, r.span, address)
	c.fromMemory(r.span, false, 0, to, loops)
	return err
}

// fromFileInHalves splits the outermost loop in two. It changes that loop while it works, and then restores it.
func (c *copier[F]) fromFileInHalves(f io.ReaderAt, address int64, to int, loops []loop) error {
	outer := loops[0]
	if outer.count == 1 {
		return c.fromFile(f, address, to, loops[1:])
	}
	defer func() { loops[0] = outer }()
	half := outer.count / 2
	loops[0].count = half
	if err := c.fromFile(f, address, to, loops); err != nil {
		return err
	}
	loops[0].count = outer.count - half
	return c.fromFile(f, address+int64(half*outer.from), to+half*outer.to, loops)
}

// fromMemory copies values from a block in memory.
func (c *copier[F]) fromMemory(block []byte, shuffled bool, from, to int, loops []loop) {
	size := c.array.Type.Size()
	outer := loop{count: 1, from: size, to: 1}
	if len(loops) > 0 {
		outer = loops[0]
	}
	if len(loops) > 1 || outer.from != size {
		for n := range outer.count {
			c.fromMemory(block, shuffled, from+n*outer.from, to+n*outer.to, loops[1:])
		}
		return
	}

	// What is left is one row of consecutive stored values.
	row := c.directBytes(to, loops)
	needsConversion := row == nil
	if needsConversion {
		c.reader.row = resized(c.reader.row, outer.count*size)
		row = c.reader.row
	}
	if shuffled {
		recode.Unshuffle(row, block[from/size:], size, len(block)/size)
	} else {
		copy(row, block[from:])
	}
	c.toNativeOrder(row)
	if needsConversion {
		convert(c.dst[to:], outer.to, row, c.array.Type)
	}
}

// directBytes returns the bytes of dst that the loops cover, if the stored values can be put straight there. They can
// if they are consecutive on both sides and already have the type F. Otherwise it returns nil.
func (c *copier[F]) directBytes(to int, loops []loop) []byte {
	size := int(unsafe.Sizeof(F(0)))
	if len(loops) != 1 || loops[0].from != size || loops[0].to != 1 {
		return nil
	}
	if t := c.array.Type; t.Size() != size || t != Float32 && t != Float64 {
		return nil
	}
	return view[byte](c.dst[to : to+loops[0].count])
}

func (c *copier[F]) toNativeOrder(values []byte) {
	if c.array.layout.Swapped {
		recode.Swap(values, c.array.Type.Size())
	}
}

// resized returns a buffer of the given size, and reuses the old buffer if that is large enough. A new buffer has a
// little room to grow, which also makes Go align it for every type.
func resized(buffer []byte, size int) []byte {
	const room = 64 // [bytes]
	if cap(buffer) < size {
		return make([]byte, size, size+room)
	}
	return buffer[:size]
}
