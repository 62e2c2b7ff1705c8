package cuda

import (
	"errors"
	"fmt"
	"unsafe"
)

// A Pointer is an address in a GPU's memory.
type Pointer uintptr

// A Value is what the arrays on a device hold.
type Value interface {
	~uint8 | ~int32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// SizeOf returns the bytes in a value.
func SizeOf[T Value]() int { return int(unsafe.Sizeof(T(0))) }

// An Array is memory on a device. The zero value is empty.
type Array[T Value] struct {
	Pointer
	Len int
	cap int
}

// At returns the address of a value.
func (a Array[T]) At(n int) Pointer { return a.Pointer + Pointer(n*SizeOf[T]()) }

// Resize makes room for n values, which are then undefined. If it needs more
// memory it frees the old first, so no work may be using that.
func (a *Array[T]) Resize(c *Calls, n int) {
	if c.err == nil && n > a.cap {
		a.Free(c)
		if a.Pointer = Pointer(c.create(cuMemAlloc, cuMemFree, uintptr(n*SizeOf[T]()))); a.Pointer != 0 {
			a.cap = n
		} else if errors.Is(c.err, ErrOutOfMemory) {
			c.err = fmt.Errorf("%w, in asking for %.1f MiB; free some, or use the processor", c.err, float64(n*SizeOf[T]())/(1<<20))
		}
	}
	a.Len = min(n, a.cap)
}

// Free gives the memory back.
func (a *Array[T]) Free(c *Calls) {
	c.destroy(resource{uintptr(a.Pointer), cuMemFree})
	*a = Array[T]{}
}

// Zero sets every byte to 0, in the order of a stream.
func (a Array[T]) Zero(c *Calls, s Stream) {
	if a.Len > 0 {
		c.call(cuMemsetD8Async, uintptr(a.Pointer), 0, uintptr(a.Len*SizeOf[T]()), uintptr(s))
	}
}

// Set makes the array a copy of some values, and waits for that.
func (a *Array[T]) Set(c *Calls, s Stream, values []T) {
	a.Resize(c, len(values))
	Upload(c, s, a.Pointer, values)
	c.Wait(s)
}

// Get copies the array's first values to the host, and waits for that.
func (a Array[T]) Get(c *Calls, s Stream, values []T) {
	Download(c, s, values, a.Pointer)
	c.Wait(s)
}

// Upload starts a copy to the device. Unless the values are pinned, they have
// been read when it returns.
func Upload[T Value](c *Calls, s Stream, to Pointer, values []T) {
	if len(values) > 0 {
		c.call(cuMemcpyHtoDAsync, uintptr(to), uintptr(unsafe.Pointer(&values[0])), uintptr(len(values)*SizeOf[T]()), uintptr(s))
	}
}

// Download starts a copy from the device.
func Download[T Value](c *Calls, s Stream, values []T, from Pointer) {
	if len(values) > 0 {
		c.call(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(&values[0])), uintptr(from), uintptr(len(values)*SizeOf[T]()), uintptr(s))
	}
}

// Pinned is host memory that a device can copy while the processor does other work.
type Pinned[T Value] []T

// Pointer returns the address at which a kernel reaches the memory.
func (p Pinned[T]) Pointer() Pointer { return Pointer(unsafe.Pointer(unsafe.SliceData(p))) }

// Resize is as for an [Array].
func (p *Pinned[T]) Resize(c *Calls, n int) {
	if c.err == nil && n > cap(*p) {
		c.destroy(resource{uintptr(p.Pointer()), cuMemFreeHost})
		*p = nil
		if address := c.create(cuMemAllocHost, cuMemFreeHost, uintptr(n*SizeOf[T]())); address != 0 {
			*p = View[T](address, n)
		}
	}
	*p = (*p)[:min(n, cap(*p))]
}

// View returns a slice of memory that is not Go's. If that is a device's, the
// slice stands for it but cannot be read.
func View[T Value](address uintptr, n int) []T {
	return unsafe.Slice(*(**T)(unsafe.Pointer(&address)), n)
}

// Locate returns the address of some values if they are on the device, and 0 if
// they are on the host. They must lie within one allocation.
func Locate[T Value](c *Calls, name string, values []T) Pointer {
	const memoryType, managed, ordinal, rangeStart, rangeSize, onDevice = 2, 8, 9, 11, 12, 2
	var answer struct {
		kind, managed, ordinal int32
		start, size            uintptr
	}
	asked := [...]int32{memoryType, managed, ordinal, rangeStart, rangeSize}
	into := [...]unsafe.Pointer{
		unsafe.Pointer(&answer.kind), unsafe.Pointer(&answer.managed), unsafe.Pointer(&answer.ordinal),
		unsafe.Pointer(&answer.start), unsafe.Pointer(&answer.size),
	}
	address, bytes := uintptr(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values)*SizeOf[T]())
	c.call(cuPointerGetAttributes, uintptr(len(asked)), uintptr(unsafe.Pointer(&asked)), uintptr(unsafe.Pointer(&into)), address)
	switch {
	case c.err != nil || answer.kind != onDevice:
	case int(answer.ordinal) != c.Ordinal && answer.managed == 0:
		c.err = fmt.Errorf("%s is on GPU %d, but the budget is on GPU %d; choose that one", name, answer.ordinal, c.Ordinal)
	case address%uintptr(SizeOf[T]()) != 0:
		c.err = fmt.Errorf("%s does not start at a multiple of %d bytes; check its pointer", name, SizeOf[T]())
	case address+bytes > answer.start+answer.size:
		c.err = fmt.Errorf("%s needs %d bytes, but its allocation on the GPU has %d; check its shape and precision", name, bytes, answer.start+answer.size-address)
	default:
		return Pointer(address)
	}
	return 0
}
