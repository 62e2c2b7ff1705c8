package store

import (
	"math"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
)

type number interface {
	Float | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// view returns the memory of s as values of another type.
func view[To, From number](s []From) []To {
	n := uintptr(len(s)) * unsafe.Sizeof(From(0)) / unsafe.Sizeof(To(0))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// convert sets dst[i*stride] to value i of src. The values in src have the type t and this processor's byte order.
func convert[F Float](dst []F, stride int, src []byte, t Type) {
	switch t {
	case Float32:
		if stride == 1 && unsafe.Sizeof(F(0)) == 8 {
			recode.Widen(view[float64](dst), view[float32](src))
		} else {
			spread(dst, stride, view[float32](src))
		}
	case Float64:
		spread(dst, stride, view[float64](src))
	case Int8:
		if stride == 1 && unsafe.Sizeof(F(0)) == 4 { // Masks are read in this way.
			recode.FromBytes(view[float32](dst), view[int8](src))
		} else {
			spread(dst, stride, view[int8](src))
		}
	case Int16:
		spread(dst, stride, view[int16](src))
	case Int32:
		spread(dst, stride, view[int32](src))
	case Int64:
		spread(dst, stride, view[int64](src))
	case Uint8:
		spread(dst, stride, src)
	case Uint16:
		spread(dst, stride, view[uint16](src))
	case Uint32:
		spread(dst, stride, view[uint32](src))
	case Uint64:
		spread(dst, stride, view[uint64](src))
	}
}

// spread sets dst[i*stride] = src[i].
func spread[F Float, S number](dst []F, stride int, src []S) {
	if stride == 1 {
		dst = dst[:len(src)]
		for i, v := range src {
			dst[i] = F(v)
		}
		return
	}
	for i, v := range src {
		dst[i*stride] = F(v)
	}
}

// Put stores x at the start of dst, as a value of this numeric type and in this processor's byte order.
func (t Type) Put(dst []byte, x float64) {
	switch {
	case t == Float32:
		view[float32](dst)[0] = float32(x)
	case t == Float64:
		view[float64](dst)[0] = x
	case t == Uint64 && x >= math.MaxUint64: // As a float, the largest integer is rounded up and out of range.
		view[uint64](dst)[0] = math.MaxUint64
	case t == Uint64:
		view[uint64](dst)[0] = uint64(x)
	case t == Int64 && x >= math.MaxInt64:
		view[int64](dst)[0] = math.MaxInt64
	case t == Int64:
		view[int64](dst)[0] = int64(x)
	case t.Size() == 4:
		view[uint32](dst)[0] = uint32(int64(x))
	case t.Size() == 2:
		view[uint16](dst)[0] = uint16(int64(x))
	default:
		dst[0] = uint8(int64(x))
	}
}

// PutAll fills dst with copies of x, each stored as [Type.Put] stores it.
func (t Type) PutAll(dst []byte, x float64) {
	t.Put(dst, x)
	for done := t.Size(); done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}
