package cuda

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

// lookUp opens the driver's library, and returns the address of each function.
func lookUp() (entries [numEntries]uintptr, err error) {
	runtime.LockOSThread() // The C library keeps the reason for a failure in the thread that had it.
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW)
	if err != nil {
		return entries, fmt.Errorf("%w: NVIDIA's driver is not installed (%w)", ErrUnavailable, err)
	}
	for e, symbol := range symbols {
		entries[e], err = purego.Dlsym(handle, symbol)
		if err != nil {
			return entries, fmt.Errorf("%w: the driver is older than CUDA 11 (%w)", ErrUnavailable, err)
		}
	}
	return entries, nil
}

// invoke calls a C function. Memory does not move during the call if its pointer is converted in the arguments.
//
//go:uintptrescapes
func invoke(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
