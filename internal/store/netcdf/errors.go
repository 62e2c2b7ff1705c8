package netcdf

// #include <netcdf.h>
import "C"

import (
	"errors"
	"slices"
	"syscall"
)

// A libraryError is a return code of libnetcdf. A negative code is its own, and a positive code is an errno.
type libraryError struct {
	code C.int
	text string
}

func (e *libraryError) Error() string { return e.text }

func (e *libraryError) Unwrap() error {
	if e.code > 0 {
		return syscall.Errno(e.code)
	}
	return nil
}

// status turns a return code into an error.
func status(code C.int) error {
	if code == C.NC_NOERR {
		return nil
	}
	return &libraryError{code, C.GoString(C.nc_strerror(code))}
}

// statusOfIO is like status, for a call that opens or writes a file. Under HDF5, a full disk comes back as "HDF error"
// or "Permission denied", and only errno gives the true cause.
func statusOfIO(code C.int, errno error) error {
	if code != C.NC_NOERR && lacksResource(errno) {
		return errno
	}
	return status(code)
}

// lacksResource reports whether an error comes from a lack of disk space or descriptors, and not from the file.
func lacksResource(err error) bool {
	shortages := []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EMFILE, syscall.ENFILE}
	return slices.ContainsFunc(shortages, func(shortage error) bool { return errors.Is(err, shortage) })
}
