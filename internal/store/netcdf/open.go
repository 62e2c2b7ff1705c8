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

// openToRead opens a file with no cache of chunks, because each chunk is read whole and only once. It runs on the
// library's thread.
//
// The cache must be turned off before the file is opened. If a variable's cache is resized later, libnetcdf opens the
// variable again by name, and version 4.9.0 then reads zeros if a dimension has the same name. The default size does
// not avoid that, because libnetcdf raises it for a large chunk.
func openToRead(path string) (C.int, error) {
	var bytes, slots C.size_t
	var preemption C.float
	C.nc_get_chunk_cache(&bytes, &slots, &preemption)
	C.nc_set_chunk_cache(0, 1, 1)
	defer C.nc_set_chunk_cache(bytes, slots, preemption)

	var id C.int
	code, errno := C.nc_open(cText(path), C.NC_NOWRITE, &id)
	if err := statusOfIO(code, errno); err != nil {
		return id, explainFailedOpen(path, code, err)
	}
	return id, nil
}

// explainFailedOpen turns an error of nc_open into one that gives the likely cause and the remedy.
func explainFailedOpen(path string, code C.int, err error) error {
	switch {
	case lacksResource(err):
		return err
	case code == C.NC_ENOTNC:
		return fmt.Errorf("not NetCDF, or %w", store.ErrCorrupt)
	case code == C.NC_ENOTBUILT:
		return errors.New("this libnetcdf was built without its format; " +
			"convert it with nccopy -k nc4 where it was written")
	case code != C.NC_EHDFERR:
		return store.Corruptf("%v", err)
	}
	// All the errors of HDF5 come as this one code.
	if err := checkLockable(path); err != nil {
		return err
	}
	return fmt.Errorf("%w: either its format is newer than HDF5 %s, or %w", err, hdf5Version(), store.ErrCorrupt)
}

// checkLockable tries to take the lock that HDF5 takes on a file that it reads.
func checkLockable(path string) error {
	if setting := os.Getenv("HDF5_USE_FILE_LOCKING"); setting == "FALSE" || setting == "0" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // The file was only locked.
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	switch {
	case err == nil, errors.Is(err, syscall.ENOSYS): // HDF5 does without a lock if the file system has none.
		return nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return errors.New("a program has it open for writing; wait until the model has closed it")
	default:
		return fmt.Errorf("HDF5 cannot lock it: %w; set HDF5_USE_FILE_LOCKING=FALSE", err)
	}
}
