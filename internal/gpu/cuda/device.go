package cuda

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// A Device is a share in a GPU's primary context, which is the one that CUDA's
// runtime, OpenACC and CuPy use. It owns all that is made through it.
type Device struct {
	Ordinal int
	handle  uintptr
	context uintptr

	mu      sync.Mutex
	owned   []resource
	loading sync.Mutex
	modules map[*Module]uintptr
	kernels map[Kernel]uintptr
}

type resource struct {
	handle  uintptr
	release entry
}

// Open returns a GPU, counted from 0 among those that are visible.
func Open(ordinal int) (*Device, error) {
	if err := load(); err != nil {
		return nil, err
	}
	var c Calls
	var count, handle int32
	if c.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count))); c.err == nil && (ordinal < 0 || ordinal >= int(count)) {
		return nil, fmt.Errorf("%w: there is no GPU %d among the %d that are visible", ErrUnavailable, ordinal, count)
	}
	d := &Device{Ordinal: ordinal, modules: map[*Module]uintptr{}, kernels: map[Kernel]uintptr{}}
	c.call(cuDeviceGet, uintptr(unsafe.Pointer(&handle)), uintptr(ordinal))
	d.handle, c.Device = uintptr(handle), d
	if major := c.attribute(attributeMajor); c.err == nil && major < 6 {
		return nil, fmt.Errorf("%w: GPU %d has compute capability %d, and the kernels need 6 (Pascal)", ErrUnavailable, ordinal, major)
	}
	if c.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&d.context)), d.handle); c.err != nil {
		return nil, c.err
	}
	return d, nil
}

// Close frees all that the device owns. Its users must have waited for their work.
func (d *Device) Close() error {
	if d.context == 0 {
		return nil
	}
	release := func(c *Calls) {
		for ; len(d.owned) > 0; d.owned = d.owned[:len(d.owned)-1] {
			last := d.owned[len(d.owned)-1]
			c.always(last.release, last.handle)
		}
	}
	err := d.Do(release)
	release(&Calls{Device: d}) // whatever can be, if the context was refused
	d.context = 0
	return cmp.Or(err, check(cuDevicePrimaryCtxRelease, invoke(driver.entries[cuDevicePrimaryCtxRelease], d.handle)))
}

// Calls makes driver calls. Each is checked, and after an error the rest do nothing.
type Calls struct {
	*Device
	err error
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
	if c.call(cuCtxPushCurrent, d.context); c.err != nil {
		return c.err
	}
	defer func() {
		var ours uintptr
		c.always(cuCtxPopCurrent, uintptr(unsafe.Pointer(&ours)))
		err = c.err
	}()
	calls(c)
	return nil
}

// Err returns the first error so far.
func (c *Calls) Err() error { return c.err }

// Fail counts an error of the caller's as if a call had made it.
func (c *Calls) Fail(err error) { c.err = cmp.Or(c.err, err) }

//go:uintptrescapes
func (c *Calls) call(e entry, args ...uintptr) {
	if c.err == nil {
		c.err = check(e, invoke(driver.entries[e], args...))
	}
}

// always is call for what must be done even after an error.
//
//go:uintptrescapes
func (c *Calls) always(e entry, args ...uintptr) {
	c.Fail(check(e, invoke(driver.entries[e], args...)))
}

// create makes a resource with a function that returns it through its first argument.
//
//go:uintptrescapes
func (c *Calls) create(e, release entry, arg uintptr) uintptr {
	var handle uintptr
	if c.call(e, uintptr(unsafe.Pointer(&handle)), arg); c.err != nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owned = append(c.owned, resource{handle, release})
	return handle
}

func (c *Calls) destroy(r resource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.Index(c.owned, r); at >= 0 {
		c.owned = slices.Delete(c.owned, at, at+1)
		c.always(r.release, r.handle)
	}
}

// The numbers of some attributes of a device.
const attributeProcessors, attributeMajor, attributeMinor = 16, 75, 76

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
	var version int32
	c.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), c.handle)
	c.call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version)))
	c.call(cuMemGetInfo, uintptr(unsafe.Pointer(&info.FreeBytes)), uintptr(unsafe.Pointer(&info.Bytes)))
	info.Name, info.Driver = goString(&name[0]), fmt.Sprintf("%d.%d", version/1000, version%1000/10)
	info.Capability, info.Processors = fmt.Sprintf("%d.%d", c.attribute(attributeMajor), c.attribute(attributeMinor)), c.attribute(attributeProcessors)
	return info
}
