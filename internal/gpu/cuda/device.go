package cuda

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// A Device is a reference to a GPU's primary context. That is the context which CUDA's runtime, OpenACC and CuPy use.
// A Device owns all that is made through it.
type Device struct {
	Ordinal int
	handle  uintptr
	context uintptr // This is 0 once the device is closed.

	mu    sync.Mutex // This guards owned.
	owned []resource

	loading sync.Mutex // This guards modules and kernels.
	modules map[*Module]uintptr
	kernels map[Kernel]uintptr
}

// A resource is something that the driver has made, with the function that releases it.
type resource struct {
	handle  uintptr
	release entry
}

// Open returns a GPU, counted from 0 among those that are visible.
func Open(ordinal int) (*Device, error) {
	if err := load(); err != nil {
		return nil, err
	}
	d := &Device{Ordinal: ordinal, modules: map[*Module]uintptr{}, kernels: map[Kernel]uintptr{}}
	c := Calls{Device: d}

	var count int32
	c.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count)))
	if c.err == nil && (ordinal < 0 || ordinal >= int(count)) {
		return nil, fmt.Errorf("%w: there is no GPU %d among the %d that are visible", ErrUnavailable, ordinal, count)
	}
	var handle int32
	c.call(cuDeviceGet, uintptr(unsafe.Pointer(&handle)), uintptr(ordinal))
	d.handle = uintptr(handle)

	major := c.attribute(attributeMajor)
	if c.err == nil && major < 6 {
		return nil, fmt.Errorf("%w: GPU %d has compute capability %d, and the kernels need 6 (Pascal)",
			ErrUnavailable, ordinal, major)
	}
	c.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&d.context)), d.handle)
	if c.err != nil {
		return nil, c.err
	}
	return d, nil
}

// Close frees all that the device owns. Its users must have waited for their work.
func (d *Device) Close() error {
	if d.context == 0 {
		return nil
	}
	releaseErr := d.Do((*Calls).releaseAll)
	// If Do could not take the context, it has released nothing. This releases what the driver allows without it.
	(&Calls{Device: d}).releaseAll()
	d.context = 0
	contextErr := errorOf(cuDevicePrimaryCtxRelease, invoke(driver.entries[cuDevicePrimaryCtxRelease], d.handle))
	return cmp.Or(releaseErr, contextErr)
}

// Do makes some calls with the device's context, and returns their first error.
// It leaves the thread's own context as it was. It is safe for concurrent use.
func (d *Device) Do(calls func(*Calls)) (err error) {
	if d.context == 0 {
		return fmt.Errorf("%w: the GPU has been closed", ErrDevice)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	c := &Calls{Device: d}
	c.call(cuCtxPushCurrent, d.context)
	if c.err != nil {
		return c.err
	}
	defer func() {
		var popped uintptr
		c.callAlways(cuCtxPopCurrent, uintptr(unsafe.Pointer(&popped)))
		err = c.err
	}()
	calls(c)
	return nil
}

// These are CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT and the two parts of the compute capability.
const (
	attributeProcessors = 16
	attributeMajor      = 75
	attributeMinor      = 76
)

func (c *Calls) attribute(which uintptr) int {
	var value int32
	c.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), which, c.handle)
	return int(value)
}

// Info describes a GPU.
type Info struct {
	Name       string `json:"name"`
	Capability string `json:"compute_capability"`
	Driver     string `json:"driver_cuda_version"`
	Processors int    `json:"multiprocessors"`
	Bytes      int    `json:"memory_bytes"`
	FreeBytes  int    `json:"free_bytes"`
}

// Info describes the device.
func (c *Calls) Info() (info Info) {
	var name [256]byte
	c.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), c.handle)
	info.Name = goString(&name[0])

	var version int32 // This is 1000 times the major version, plus 10 times the minor one.
	c.call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version)))
	info.Driver = fmt.Sprintf("%d.%d", version/1000, version%1000/10)

	c.call(cuMemGetInfo, uintptr(unsafe.Pointer(&info.FreeBytes)), uintptr(unsafe.Pointer(&info.Bytes)))
	info.Capability = fmt.Sprintf("%d.%d", c.attribute(attributeMajor), c.attribute(attributeMinor))
	info.Processors = c.attribute(attributeProcessors)
	return info
}
