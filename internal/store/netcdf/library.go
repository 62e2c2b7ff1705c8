package netcdf

/*
#cgo pkg-config: netcdf hdf5
#include <netcdf.h>
#include <hdf5.h>

// If a program leaves through C's exit, HDF5 would crash on a file that it could
// not write. And it would print its errors, which libnetcdf returns anyway.
static void set_up(void) {
	H5dont_atexit();
	H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store/inflate"
)

// library takes the calls to libnetcdf and HDF5. They stay on one thread
// because HDF5 keeps its error settings per thread.
var library = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		C.set_up()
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

// closed takes the place of the id of a closed file, which libnetcdf gives to the
// next that it opens.
const closed = -1

func closeOnce(id *C.int) error {
	code, errno := C.nc_close(*id)
	*id = closed
	return statusOfIO(code, errno)
}

// cText returns s as a C string in Go's memory, for the length of one call.
func cText(s string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(append([]byte(s), 0))))
}

// nameBuffer takes a name, on the library's thread. libnetcdf promises at most
// NC_MAX_NAME bytes. But it cuts a longer HDF5 name short without ending it, and then
// copies whatever follows up to the next zero.
var nameBuffer [1 << 20]C.char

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
		s = fmt.Sprintf("libnetcdf %s, HDF5 %s, libdeflate %s", netcdf, hdf5Version(), inflate.LibraryVersion)
		return nil
	})
	return s
}

func hdf5Version() string {
	var major, minor, patch C.unsigned
	C.H5get_libversion(&major, &minor, &patch)
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}
