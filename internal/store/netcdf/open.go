package netcdf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A source is a file that is being opened or read.
type source struct {
	path     string // as the user gave it
	file     *store.File
	pool     *store.Pool
	ownsPool bool
}

// open reads the header of a file, and checks that the file is as long as its header says.
func open(path string, pool *store.Pool, ownsPool bool) (*store.Dataset, error) {
	dataset, err := source{path: path, pool: pool, ownsPool: ownsPool}.open()
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return dataset, nil
}

func (s source) open() (dataset *store.Dataset, err error) {
	s.file, err = store.NewFile(s.path, s.pool)
	if err != nil {
		return nil, err
	}
	var classic *classicHeader
	err = s.file.Use(func(f *os.File) (err error) {
		var signature [len(classicSignature)]byte
		if _, err := f.ReadAt(signature[:], 0); err != nil {
			return store.Corruptf("it is all but empty")
		}
		if string(signature[:]) == classicSignature {
			classic, err = readClassicHeader(f, s.file.Size())
		} else {
			dataset, err = openNetCDF4(s, f)
		}
		return err
	})
	if classic != nil {
		return openWithLibrary(s, classic)
	}
	return dataset, err
}

// release is the end of every driver's Close.
func (s source) release() {
	if s.ownsPool {
		s.pool.Close()
	}
}

// errBeingWritten is the error for a NetCDF-4 file that a writer has locked or marked.
var errBeingWritten = errors.New("a program has it open for writing; wait until the model has closed it")

// usesLocks reports whether the user has left HDF5's locks on.
func usesLocks() bool {
	setting := os.Getenv("HDF5_USE_FILE_LOCKING")
	return setting != "FALSE" && setting != "0"
}

// lockToRead takes the lock that HDF5 takes on a file that it reads. The lock lasts until unlock is called.
func lockToRead(f *os.File) error {
	if !usesLocks() {
		return nil
	}
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errBeingWritten
	}
	return err
}

func unlock(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) // Closing the file unlocks it too.
}
