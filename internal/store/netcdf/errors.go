package netcdf

// #include <netcdf.h>
import "C"

import (
	"errors"
	"slices"
	"syscall"
)

// A libraryError is a return code of libnetcdf's: its own if negative, and
// otherwise an errno.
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

// statusOfIO is status for a call that opens or writes a file. Under HDF5, a full
// disk comes back as "HDF error" or "Permission denied", and only errno tells.
func statusOfIO(code C.int, errno error) error {
	if code != C.NC_NOERR && lacksResource(errno) {
		return errno
	}
	return status(code)
}

// lacksResource reports whether an error is the machine's, and not the file's.
func lacksResource(err error) bool {
	return slices.ContainsFunc([]error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EMFILE, syscall.ENFILE},
		func(lack error) bool { return errors.Is(err, lack) })
}
