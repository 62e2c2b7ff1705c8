package cuda

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

func lookUp() (entries [numEntries]uintptr, err error) {
	runtime.LockOSThread() // the reason for a failure is kept by the thread
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW)
	if err != nil {
		return entries, fmt.Errorf("%w: NVIDIA's driver is not installed (%w)", ErrUnavailable, err)
	}
	for e, symbol := range symbols {
		if entries[e], err = purego.Dlsym(handle, symbol); err != nil {
			return entries, fmt.Errorf("%w: the driver is older than CUDA 11 (%w)", ErrUnavailable, err)
		}
	}
	return entries, nil
}

// invoke calls a C function. Pointers that are converted in its arguments stay put.
//
//go:uintptrescapes
func invoke(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
