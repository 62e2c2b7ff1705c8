package netcdf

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

// convert spreads values of type t, in this processor's byte order, over dst.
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
		if stride == 1 && unsafe.Sizeof(F(0)) == 4 { // as masks are read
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

// preset fills dst with x as a value of type t. libnetcdf needs this done for it:
// in a variable made without fill, it passes over what was never written.
func preset(dst []byte, t Type, x float64) {
	switch {
	case t == Float32:
		view[float32](dst)[0] = float32(x)
	case t == Float64:
		view[float64](dst)[0] = x
	case t == Uint64 && x >= math.MaxUint64: // rounded up, out of range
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
	for n := t.Size(); n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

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
