package netcdf

// #include <netcdf.h>
import "C"

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// openToRead opens a file with no cache of chunks, which are read whole and once.
//
// Resizing a variable's cache afterwards will not do, nor will the default size,
// which libnetcdf raises for a large chunk. It then opens the variable again by
// name, and 4.9.0 reads zeros if a dimension has that name too.
func openToRead(path string) (id C.int, err error) {
	var bytes, slots C.size_t
	var preemption C.float
	C.nc_get_chunk_cache(&bytes, &slots, &preemption)
	C.nc_set_chunk_cache(0, 1, 1)
	defer C.nc_set_chunk_cache(bytes, slots, preemption)

	code, errno := C.nc_open(cText(path), C.NC_NOWRITE, &id)
	switch err = statusOfIO(code, errno); {
	case err == nil, lacksResource(err):
		return id, err
	case code == C.NC_ENOTNC:
		return id, fmt.Errorf("not NetCDF, or %w", store.ErrCorrupt)
	case code == C.NC_ENOTBUILT:
		return id, errors.New("this libnetcdf was built without its format; convert it with nccopy -k nc4 where it was written")
	case code != C.NC_EHDFERR:
		return id, store.Corruptf("%v", err)
	}
	// HDF5's reasons all come as this one code.
	if err := whyNoLock(path); err != nil {
		return id, err
	}
	return id, fmt.Errorf("%w: either its format is newer than HDF5 %s, or %w", err, hdf5Version(), store.ErrCorrupt)
}

// whyNoLock tries for the lock that HDF5 takes on a file that it reads.
func whyNoLock(path string) error {
	if setting := os.Getenv("HDF5_USE_FILE_LOCKING"); setting == "FALSE" || setting == "0" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // only locked
	switch err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); {
	case err == nil, errors.Is(err, syscall.ENOSYS): // HDF5 does without
		return nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return errors.New("a program has it open for writing; wait until the model has closed it")
	default:
		return fmt.Errorf("HDF5 cannot lock it: %w; set HDF5_USE_FILE_LOCKING=FALSE", err)
	}
}
