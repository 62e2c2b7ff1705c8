// Package cuda binds the CUDA driver API at run time. So one program serves machines with and without a GPU, and
// needs no toolkit to build. Nothing in this package is about oceans.
//
// Kernels are written in .cu files that include device.cuh. They are committed as PTX, which the driver compiles for
// its GPU. Each kernel takes one struct of 8-byte fields.
package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

// Every error wraps ErrDevice, and some also wrap one of the others.
var (
	ErrDevice      = errors.New("cuda")
	ErrUnavailable = fmt.Errorf("%w: no GPU can be used", ErrDevice)
	ErrOutOfMemory = fmt.Errorf("%w: the GPU is out of memory", ErrDevice)
)

// An entry is a function of the driver.
type entry int

const (
	cuInit entry = iota
	cuGetErrorString
	cuDriverGetVersion
	cuDeviceGetCount
	cuDeviceGet
	cuDeviceGetName
	cuDeviceGetAttribute
	cuDevicePrimaryCtxRetain
	cuDevicePrimaryCtxRelease
	cuCtxPushCurrent
	cuCtxPopCurrent
	cuModuleLoadData
	cuModuleUnload
	cuModuleGetFunction
	cuLaunchKernel
	cuMemGetInfo
	cuMemAlloc
	cuMemFree
	cuMemAllocHost
	cuMemFreeHost
	cuMemcpyHtoDAsync
	cuMemcpyDtoHAsync
	cuMemsetD8Async
	cuPointerGetAttributes
	cuStreamCreate
	cuStreamDestroy
	cuStreamSynchronize
	cuStreamWaitEvent
	cuEventCreate
	cuEventDestroy
	cuEventRecord
	cuEventSynchronize
	cuEventElapsedTime
	numEntries
)

// symbols are the names of the entries in the library, in the versions that cuda.h has chosen since CUDA 11.
var symbols = [numEntries]string{
	"cuInit", "cuGetErrorString", "cuDriverGetVersion",
	"cuDeviceGetCount", "cuDeviceGet", "cuDeviceGetName", "cuDeviceGetAttribute",
	"cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease_v2", "cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2",
	"cuModuleLoadData", "cuModuleUnload", "cuModuleGetFunction", "cuLaunchKernel",
	"cuMemGetInfo_v2", "cuMemAlloc_v2", "cuMemFree_v2", "cuMemAllocHost_v2", "cuMemFreeHost",
	"cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2", "cuMemsetD8Async", "cuPointerGetAttributes",
	"cuStreamCreate", "cuStreamDestroy_v2", "cuStreamSynchronize", "cuStreamWaitEvent",
	"cuEventCreate", "cuEventDestroy_v2", "cuEventRecord", "cuEventSynchronize", "cuEventElapsedTime",
}

const library = "libcuda.so.1"

var driver struct {
	sync.Mutex
	loaded  bool
	entries [numEntries]uintptr
}

// load loads and starts the driver, unless that has been done.
func load() error {
	driver.Lock()
	defer driver.Unlock()
	if driver.loaded {
		return nil
	}
	entries, err := lookUp()
	if err != nil {
		return err
	}
	driver.entries = entries
	if err := errorOf(cuInit, invoke(driver.entries[cuInit], 0)); err != nil {
		return fmt.Errorf("%w: the driver does not start (%w)", ErrUnavailable, errors.Unwrap(err))
	}
	driver.loaded = true
	return nil
}

// A driverError is an error in the driver's own words.
type driverError struct {
	function entry
	code     int
	text     string
}

func (e driverError) Error() string {
	return fmt.Sprintf("%s: %s, error %d", symbols[e.function], e.text, e.code)
}

// A callError is a driverError that also matches one of this package's errors.
type callError struct {
	kind  error // ErrDevice or ErrOutOfMemory
	cause driverError
}

func (e callError) Error() string        { return e.kind.Error() + ": " + e.cause.Error() }
func (e callError) Unwrap() error        { return e.cause }
func (e callError) Is(target error) bool { return errors.Is(e.kind, target) }

// errorOf turns what a function of the driver has returned into an error, which is nil for success.
func errorOf(function entry, result uintptr) error {
	const success, outOfMemory = 0, 2
	code := int(int32(result))
	if code == success {
		return nil
	}
	cause := driverError{function: function, code: code, text: "unknown error"}
	var text *byte
	status := invoke(driver.entries[cuGetErrorString], uintptr(code), uintptr(unsafe.Pointer(&text)))
	if int32(status) == success {
		cause.text = goString(text)
	}
	if code == outOfMemory {
		return callError{ErrOutOfMemory, cause}
	}
	return callError{ErrDevice, cause}
}

// goString copies a C string.
func goString(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

// cString returns a copy of s that ends with a zero byte.
func cString(s string) *byte { return unsafe.SliceData(append([]byte(s), 0)) }
