package netcdf

/*
#cgo pkg-config: netcdf hdf5
#include <netcdf.h>
#include <hdf5.h>

// set_up turns off two habits of HDF5. Its exit handler would crash on a file that it could not write, if a program
// leaves through C's exit. And it would print its errors, which libnetcdf returns anyway.
// It also starts libnetcdf, whose later versions tell HDF5 where their plugins are.
static void set_up(void) {
	H5dont_atexit();
	H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
	nc_initialize();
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

// library takes the calls to libnetcdf and HDF5. They all run on one thread, because HDF5 keeps its error settings
// for each thread.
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

// closedID replaces the id of a closed file, because libnetcdf gives that id to the next file that it opens.
const closedID = -1

// closeOnce closes a file and forgets its id, so that a second call fails and cannot close another file.
func closeOnce(id *C.int) error {
	code, errno := C.nc_close(*id)
	*id = closedID
	return statusOfIO(code, errno)
}

// cText returns s as a C string in Go's memory. It is valid for the length of one call.
func cText(s string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(append([]byte(s), 0))))
}

func cBool(b bool) C.int {
	if b {
		return 1
	}
	return 0
}

// nameBuffer receives a name, and only the library's thread uses it.
var nameBuffer [C.NC_MAX_NAME + 1]C.char

// cSizes converts sizes for libnetcdf. The result is never nil, even for a scalar.
func cSizes(sizes []int) *C.size_t {
	converted := make([]C.size_t, len(sizes)+1)
	for i, size := range sizes {
		converted[i] = C.size_t(size)
	}
	return &converted[0]
}

// Libraries returns the versions of the C libraries in use.
func Libraries() (versions string) {
	_ = call(func() error {
		netcdf, _, _ := strings.Cut(C.GoString(C.nc_inq_libvers()), " ")
		versions = fmt.Sprintf("libnetcdf %s, HDF5 %s, libdeflate %s", netcdf, hdf5Version(), inflate.LibraryVersion)
		return nil
	})
	return versions
}

func hdf5Version() string {
	var major, minor, patch C.unsigned
	C.H5get_libversion(&major, &minor, &patch)
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}
