package netcdf

// #include <netcdf.h>
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"
)

// This file reads the storage that only libnetcdf can decode.

const maxLibraryFiles = 16

// libraryFiles are those that libnetcdf has open to read chunks from, oldest
// first. Only the library's thread touches the list.
var libraryFiles []libraryFile

type libraryFile struct {
	source *source
	id     C.int
}

// readThroughLibrary fills dst with a box of a variable, in its stored type.
func (s *source) readThroughLibrary(variable int, start, count []int, dst []byte) error {
	return callOn(s.path, func() error {
		f := libraryFile{source: s}
		if at := slices.IndexFunc(libraryFiles, func(f libraryFile) bool { return f.source == s }); at >= 0 {
			f = libraryFiles[at]
			libraryFiles = slices.Delete(libraryFiles, at, at+1)
		} else {
			closeLibraryFiles(maxLibraryFiles - 1)
			id, err := openToRead(s.path)
			if err != nil {
				return err
			}
			if err := s.unchanged(); err != nil {
				C.nc_close(id)
				return err
			}
			f.id = id
		}
		libraryFiles = append(libraryFiles, f)
		var kind C.nc_type
		attrs, err := readAttrs(f.id, C.int(variable))
		if err = cmp.Or(err, status(C.nc_inq_vartype(f.id, C.int(variable), &kind))); err != nil {
			return err
		}
		preset(dst, Type(kind), attrs.fill(Type(kind)))
		if code := C.nc_get_vara(f.id, C.int(variable), cSizes(start), cSizes(count), unsafe.Pointer(&dst[0])); code != C.NC_NOERR {
			return fmt.Errorf("%w: either its filter is not installed (set HDF5_PLUGIN_PATH), or %w", status(code), ErrCorrupt)
		}
		return nil
	})
}

func closeLibraryFiles(keep int) {
	for ; len(libraryFiles) > keep; libraryFiles = libraryFiles[1:] {
		C.nc_close(libraryFiles[0].id)
	}
}
