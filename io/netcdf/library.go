package netcdf

/*
#cgo pkg-config: netcdf hdf5 libdeflate
#include <stdlib.h>
#include <netcdf.h>
#include <hdf5.h>
#include <libdeflate.h>

static void quieten(void) { H5Eset_auto2(H5E_DEFAULT, NULL, NULL); }
static const char *deflate_version(void) { return LIBDEFLATE_VERSION_STRING; }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// library takes the calls to libnetcdf and HDF5. They stay on one thread
// because HDF5 keeps its error settings per thread.
var library = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		C.quieten()
		for f := range calls {
			f()
		}
	}()
	return calls
})

// call runs f on the library's thread.
func call(f func() error) error {
	done := make(chan error, 1)
	library() <- func() { done <- f() }
	return <-done
}

// status turns a libnetcdf return code into an error.
func status(code C.int) error {
	if code == C.NC_NOERR {
		return nil
	}
	return errors.New(C.GoString(C.nc_strerror(code)))
}

// closeOnce closes a file and spoils its id, which libnetcdf gives to the next
// file that it opens.
func closeOnce(id *C.int) error {
	const none = -1
	code := C.nc_close(*id)
	*id = none
	return status(code)
}

// cText returns s as a C string in Go's memory, for the length of one call.
func cText(s string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(append([]byte(s), 0))))
}

// cSizes converts for libnetcdf. The result is never nil, even for a scalar.
func cSizes(n []int) *C.size_t {
	sizes := make([]C.size_t, len(n)+1)
	for i, v := range n {
		sizes[i] = C.size_t(v)
	}
	return &sizes[0]
}

// Libraries returns the versions of the C libraries in use.
func Libraries() (s string) {
	_ = call(func() error {
		netcdf, _, _ := strings.Cut(C.GoString(C.nc_inq_libvers()), " ")
		var major, minor, patch C.unsigned
		C.H5get_libversion(&major, &minor, &patch)
		s = fmt.Sprintf("libnetcdf %s, HDF5 %d.%d.%d, libdeflate %s", netcdf, major, minor, patch, C.GoString(C.deflate_version()))
		return nil
	})
	return s
}
