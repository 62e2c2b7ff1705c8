// Package cuda binds the CUDA driver API at run time, so that one program serves
// machines with and without a GPU and needs no toolkit to build. It knows no ocean.
//
// Kernels are written in .cu files over device.cuh, and committed as PTX, which
// the driver compiles for its card. Each takes one struct of 8-byte fields.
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

// symbols are the versions of the entries that cuda.h has chosen since CUDA 11.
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

func load() (err error) {
	driver.Lock()
	defer driver.Unlock()
	if driver.loaded {
		return nil
	}
	if driver.entries, err = lookUp(); err != nil {
		return err
	}
	if err := check(cuInit, invoke(driver.entries[cuInit], 0)); err != nil {
		return fmt.Errorf("%w: the driver does not start (%w)", ErrUnavailable, errors.Unwrap(err))
	}
	driver.loaded = true
	return nil
}

// A refusal is the driver's own account of an error.
type refusal struct {
	entry
	code int
	text string
}

func (r refusal) Error() string {
	return fmt.Sprintf("%s: %s, error %d", symbols[r.entry], r.text, r.code)
}

// A callError is a refusal of some kind.
type callError struct {
	kind error
	refusal
}

func (e callError) Error() string        { return e.kind.Error() + ": " + e.refusal.Error() }
func (e callError) Unwrap() error        { return e.refusal }
func (e callError) Is(target error) bool { return errors.Is(e.kind, target) }

func check(e entry, result uintptr) error {
	const outOfMemory = 2
	code := int(int32(result))
	if code == 0 {
		return nil
	}
	r := refusal{e, code, "unknown error"}
	var text *byte
	if int32(invoke(driver.entries[cuGetErrorString], uintptr(code), uintptr(unsafe.Pointer(&text)))) == 0 {
		r.text = goString(text)
	}
	if code == outOfMemory {
		return callError{ErrOutOfMemory, r}
	}
	return callError{ErrDevice, r}
}

func goString(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

func cString(s string) *byte { return unsafe.SliceData(append([]byte(s), 0)) }
