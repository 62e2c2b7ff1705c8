package cuda

import (
	"cmp"
	"slices"
	"unsafe"
)

// Calls makes driver calls. It checks each one, and after an error the rest do nothing.
type Calls struct {
	*Device
	err error
}

// Err returns the first error so far.
func (c *Calls) Err() error { return c.err }

// Fail counts an error of the caller's as if a call had returned it. A nil error is ignored.
func (c *Calls) Fail(err error) { c.err = cmp.Or(c.err, err) }

// call calls a function of the driver, unless there has been an error.
//
//go:uintptrescapes
func (c *Calls) call(function entry, args ...uintptr) {
	if c.err == nil {
		c.err = errorOf(function, invoke(driver.entries[function], args...))
	}
}

// callAlways calls a function of the driver even after an error. It is for cleaning up.
//
//go:uintptrescapes
func (c *Calls) callAlways(function entry, args ...uintptr) {
	c.Fail(errorOf(function, invoke(driver.entries[function], args...)))
}

// create makes a resource that the device owns, and returns its handle, or 0 after an error.
// The driver's function must return the handle through its first argument.
//
//go:uintptrescapes
func (c *Calls) create(function, release entry, arg uintptr) uintptr {
	var handle uintptr
	c.call(function, uintptr(unsafe.Pointer(&handle)), arg)
	if c.err != nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owned = append(c.owned, resource{handle, release})
	return handle
}

// destroy releases a resource, if the device owns it.
func (c *Calls) destroy(r resource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.Index(c.owned, r); at >= 0 {
		c.owned = slices.Delete(c.owned, at, at+1)
		c.callAlways(r.release, r.handle)
	}
}

// releaseAll releases all that the device owns, starting with the newest.
func (c *Calls) releaseAll() {
	for _, r := range slices.Backward(c.owned) {
		c.callAlways(r.release, r.handle)
	}
	c.owned = nil
}
