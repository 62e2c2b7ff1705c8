package netcdf

import (
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
)

// Float is what an array can be read as.
type Float interface {
	float32 | float64
}

// A Reader holds the scratch space for reading arrays on one goroutine. The
// zero value works.
type Reader struct {
	Cache *Cache // optional

	own      decoded // the last chunk that the cache lacked
	ownChunk Chunk

	deflated, span, run []byte
}

// Read copies a selection of the stored values into dst. It applies no scale
// and no fill value. It panics if dst is too short.
func Read[F Float](r *Reader, a *Array, s Selection, dst []F) (err error) {
	var empty, beyondExtent bool
	for d, n := range a.Shape {
		if s.Start[d] < 0 || s.Count[d] < 0 || s.Count[d] > n-s.Start[d] {
			return a.wrap(fmt.Errorf("%v values from %v lie outside its shape %v", s.Count[:len(a.Shape)], s.Start[:len(a.Shape)], a.Shape))
		}
		empty, beyondExtent = empty || s.Count[d] == 0, beyondExtent || s.Start[d]+s.Count[d] > a.extent[d]
	}
	if empty {
		return nil
	}
	c := copier[F]{r, a, slices.Clip(dst)}
	if beyondExtent { // the chunks then overwrite the part that is stored
		p := a.plan(&s, s.Start, s.Count, s.Count)
		c.fill(p.to, p.axes[:p.rank])
	}
	switch a.storage {
	case flat:
		err = a.source.use(func(f *os.File) error {
			var shape [MaxRank]int
			copy(shape[:], a.Shape)
			p := a.plan(&s, [MaxRank]int{}, shape, shape)
			return c.fromFile(f, a.address+int64(p.from), p.to, p.axes[:p.rank])
		})
	case plain:
		err = a.source.use(func(f *os.File) error { return c.eachChunk(&s, f) })
	default:
		err = c.eachChunk(&s, nil)
	}
	if err != nil {
		return a.wrap(err)
	}
	return nil
}

// A plan is a copy out of one stored block, as nested loops.
type plan struct {
	from, to int // offsets of the first value: in bytes of the block, and in dst
	rank     int
	axes     [MaxRank]axis
}

type axis struct {
	count    int
	from, to int // strides
}

// plan cuts a selection down to the part of a block that is inside the array,
// and joins loops that run on into each other.
func (a *Array) plan(s *Selection, origin, inside, shape [MaxRank]int) (p plan) {
	var reversed [MaxRank]axis
	stride := a.Type.Size()
	for d := len(a.Shape) - 1; d >= 0; d-- {
		if d == 0 && a.recordBytes != 0 {
			stride = int(a.recordBytes)
		}
		first, end := max(s.Start[d], origin[d]), min(s.Start[d]+s.Count[d], origin[d]+inside[d])
		p.from += (first - origin[d]) * stride
		p.to += (first - s.Start[d]) * s.Stride[d]
		x, inner := axis{end - first, stride, s.Stride[d]}, &reversed[max(p.rank-1, 0)]
		switch {
		case x.count == 1:
		case p.rank > 0 && x.from == inner.count*inner.from && x.to == inner.count*inner.to:
			inner.count *= x.count
		default:
			reversed[p.rank] = x
			p.rank++
		}
		stride *= shape[d]
	}
	for n := range p.rank {
		p.axes[n] = reversed[p.rank-1-n]
	}
	return p
}

// A copier moves values of one array into dst.
type copier[F Float] struct {
	*Reader
	array *Array
	dst   []F
}

// eachChunk copies from plain chunks in f or, if f is nil, from decoded ones.
func (c *copier[F]) eachChunk(s *Selection, f *os.File) (err error) {
	a := c.array
	a.visitChunks(s, 0, 0, func(chunk Chunk) bool {
		d, place := &decoded{}, chunkLocation{}
		if f == nil {
			d, err = c.decoded(chunk)
		} else {
			var written bool
			place, written, err = a.locate(chunk)
			d.absent = !written
			copy(d.shape[:], a.chunk)
		}
		if err != nil {
			return false
		}
		origin, inside := chunk.box()
		switch p := a.plan(s, origin, inside, d.shape); {
		case d.absent:
			c.fill(p.to, p.axes[:p.rank])
		case f == nil:
			c.fromMemory(d.data, d.shuffled, p.from, p.to, p.axes[:p.rank])
		default:
			err = c.fromFile(f, place.address+int64(p.from), p.to, p.axes[:p.rank])
		}
		return err == nil
	})
	return err
}

func (c *copier[F]) fill(to int, axes []axis) {
	if len(axes) == 0 {
		c.dst[to] = F(c.array.fill)
		return
	}
	for n := range axes[0].count {
		c.fill(to+n*axes[0].to, axes[1:])
	}
}

// Scattered values are fetched with the gaps between them while that is cheaper
// than a system call for each run.
const (
	smallSpan = 16 << 10
	largeSpan = 1 << 20
)

func (c *copier[F]) fromFile(f *os.File, address int64, to int, axes []axis) error {
	size := c.array.Type.Size()
	span, wanted := size, size
	for _, x := range axes {
		span, wanted = span+(x.count-1)*x.from, wanted*x.count
	}
	if direct := c.direct(to, axes); direct != nil {
		err := readFull(f, direct, address)
		c.toNativeOrder(direct)
		return err
	}
	if span <= smallSpan || span <= min(largeSpan, 4*wanted) {
		c.span = resized(c.span, span)
		err := readFull(f, c.span, address)
		c.fromMemory(c.span, false, 0, to, axes)
		return err
	}
	// Halve the outermost loop.
	x := axes[0]
	if x.count == 1 {
		return c.fromFile(f, address, to, axes[1:])
	}
	half := x.count / 2
	defer func() { axes[0] = x }()
	axes[0].count = half
	if err := c.fromFile(f, address, to, axes); err != nil {
		return err
	}
	axes[0].count = x.count - half
	return c.fromFile(f, address+int64(half*x.from), to+half*x.to, axes)
}

// direct returns the bytes of dst, if the stored values need no more than to be
// put there.
func (c *copier[F]) direct(to int, axes []axis) []byte {
	t, size := c.array.Type, int(unsafe.Sizeof(F(0)))
	if len(axes) != 1 || axes[0].from != size || axes[0].to != 1 || t.Size() != size || t != Float32 && t != Float64 {
		return nil
	}
	return view[byte](c.dst[to : to+axes[0].count])
}

func (c *copier[F]) toNativeOrder(b []byte) {
	if c.array.swapped {
		recode.Swap(b, c.array.Type.Size())
	}
}

func (c *copier[F]) fromMemory(block []byte, shuffled bool, from, to int, axes []axis) {
	size := c.array.Type.Size()
	x := axis{1, size, 1}
	if len(axes) > 0 {
		x = axes[0]
	}
	if len(axes) > 1 || x.from != size {
		for n := range x.count {
			c.fromMemory(block, shuffled, from+n*x.from, to+n*x.to, axes[1:])
		}
		return
	}
	run := c.direct(to, axes)
	indirect := run == nil
	if indirect {
		c.run = resized(c.run, x.count*size)
		run = c.run
	}
	if shuffled {
		recode.Unshuffle(run, block[from/size:], size, len(block)/size)
	} else {
		copy(run, block[from:])
	}
	if c.toNativeOrder(run); indirect {
		convert(c.dst[to:], x.to, run, c.array.Type)
	}
}
