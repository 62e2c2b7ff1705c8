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

func bytesOf[T Value](values []T) uintptr { return uintptr(len(values) * SizeOf[T]()) }

// An Array is memory on a device. The zero value is empty.
type Array[T Value] struct {
	Pointer
	Len int
	cap int
}

// At returns the address of a value.
func (a Array[T]) At(n int) Pointer { return a.Pointer + Pointer(n*SizeOf[T]()) }

// Resize makes room for n values, which are then undefined. If it needs more
// memory, it first frees the old memory. So no work may still be using the array.
func (a *Array[T]) Resize(c *Calls, n int) {
	if c.err == nil && n > a.cap {
		a.Free(c)
		bytes := n * SizeOf[T]()
		a.Pointer = Pointer(c.create(cuMemAlloc, cuMemFree, uintptr(bytes)))
		if a.Pointer != 0 {
			a.cap = n
		} else if errors.Is(c.err, ErrOutOfMemory) {
			mebibytes := float64(bytes) / (1 << 20)
			c.err = fmt.Errorf("%w, in asking for %.1f MiB; free some, or use the processor", c.err, mebibytes)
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
		c.call(cuMemcpyHtoDAsync, uintptr(to), uintptr(unsafe.Pointer(&values[0])), bytesOf(values), uintptr(s))
	}
}

// Download starts a copy from the device.
func Download[T Value](c *Calls, s Stream, values []T, from Pointer) {
	if len(values) > 0 {
		c.call(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(&values[0])), uintptr(from), bytesOf(values), uintptr(s))
	}
}

// Pinned is host memory that a device can copy while the processor does other work.
type Pinned[T Value] []T

// Pointer returns the address at which a kernel reaches the memory.
func (p Pinned[T]) Pointer() Pointer { return Pointer(unsafe.Pointer(unsafe.SliceData(p))) }

// Resize does what [Array.Resize] does.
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
// they are on the host. They must lie within one allocation. Errors use the name.
func Locate[T Value](c *Calls, name string, values []T) Pointer {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(values)))
	a := c.allocationAt(address)
	if c.err != nil || a.memoryType != deviceMemory {
		return 0
	}
	bytesToEnd := a.start + a.size - address
	switch {
	case int(a.ordinal) != c.Ordinal && a.managed == 0:
		c.err = fmt.Errorf("%s is on GPU %d, but the budget is on GPU %d; choose that one", name, a.ordinal, c.Ordinal)
	case address%uintptr(SizeOf[T]()) != 0:
		c.err = fmt.Errorf("%s does not start at a multiple of %d bytes; check its pointer", name, SizeOf[T]())
	case address+bytesOf(values) > a.start+a.size:
		c.err = fmt.Errorf("%s needs %d bytes, but its allocation on the GPU has %d; check its shape and precision",
			name, bytesOf(values), bytesToEnd)
	default:
		return Pointer(address)
	}
	return 0
}

// An allocation is what the driver knows about the memory at an address.
type allocation struct {
	memoryType  int32
	managed     int32 // This is not 0 if every GPU can reach the memory.
	ordinal     int32 // the GPU that holds the memory
	start, size uintptr
}

const deviceMemory = 2 // This is CU_MEMORYTYPE_DEVICE.

func (c *Calls) allocationAt(address uintptr) (a allocation) {
	// These are CU_POINTER_ATTRIBUTE_MEMORY_TYPE and the like.
	const (
		memoryType = 2
		managed    = 8
		ordinal    = 9
		rangeStart = 11
		rangeSize  = 12
	)
	attributes := [...]int32{memoryType, managed, ordinal, rangeStart, rangeSize}
	answers := [...]unsafe.Pointer{
		unsafe.Pointer(&a.memoryType), unsafe.Pointer(&a.managed), unsafe.Pointer(&a.ordinal),
		unsafe.Pointer(&a.start), unsafe.Pointer(&a.size),
	}
	c.call(cuPointerGetAttributes, uintptr(len(attributes)),
		uintptr(unsafe.Pointer(&attributes)), uintptr(unsafe.Pointer(&answers)), address)
	return a
}
