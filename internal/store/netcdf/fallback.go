package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file reads the storage that only libnetcdf can decode.

// A libraryDecoder is the [store.ChunkDecoder] of a variable that libnetcdf has to read.
type libraryDecoder struct {
	openFiles *libraryFiles
	file      *store.File
	variable  C.int
	valueType store.Type
	rank      int
	fill      float64 // as the variable's attributes give it
}

func (d *driver) newLibraryDecoder(v *store.Var, fill float64) *libraryDecoder {
	openFiles := d.pool.LibraryFiles(formatName, func() store.LibraryFiles { return &libraryFiles{pool: d.pool} })
	return &libraryDecoder{
		openFiles: openFiles.(*libraryFiles),
		file:      d.file,
		variable:  C.int(v.Index()),
		valueType: v.Type,
		rank:      len(v.Dims),
		fill:      fill,
	}
}

// Decode implements [store.ChunkDecoder]. The block holds only the part of the chunk that is inside the array.
func (l *libraryDecoder) Decode(c store.Chunk, block *store.Block, _ *[]byte) error {
	start, count := c.Box()
	block.Shape = count
	block.Data = resized(block.Data, c.Bytes())
	// In a variable that was made without fill, libnetcdf skips what was never written.
	l.valueType.PutAll(block.Data, l.fill)

	return callOn(l.file.Path(), func() error {
		id, err := l.openFiles.use(l.file)
		if err != nil {
			return err
		}
		defer l.openFiles.closeOldest(l.openFiles.pool.MaxLibraryFiles())
		dst := unsafe.Pointer(&block.Data[0])
		code := C.nc_get_vara(id, l.variable, cSizes(start[:l.rank]), cSizes(count[:l.rank]), dst)
		if err := status(code); err != nil {
			const message = "%w: either its filter is not installed (set HDF5_PLUGIN_PATH), or %w"
			return fmt.Errorf(message, err, store.ErrCorrupt)
		}
		return nil
	})
}

// libraryFiles lists the files that libnetcdf has open to read chunks for one pool. Only the library's thread
// touches the list.
type libraryFiles struct {
	pool *store.Pool
	open []libraryFile // with the least recently used first
}

type libraryFile struct {
	file *store.File
	id   C.int
}

// use returns libnetcdf's id for a file, and opens the file if that is needed.
func (l *libraryFiles) use(file *store.File) (C.int, error) {
	if at := slices.IndexFunc(l.open, func(f libraryFile) bool { return f.file == file }); at >= 0 {
		found := l.open[at]
		l.open = append(slices.Delete(l.open, at, at+1), found)
		return found.id, nil
	}
	l.closeOldest(max(0, l.pool.MaxLibraryFiles()-1))
	id, err := openToRead(file.Path())
	if err != nil {
		return 0, err
	}
	if err := file.CheckSame(); err != nil {
		C.nc_close(id)
		return 0, err
	}
	l.open = append(l.open, libraryFile{file, id})
	return id, nil
}

// closeOldest closes files until no more than keep are open.
func (l *libraryFiles) closeOldest(keep int) {
	for len(l.open) > keep {
		C.nc_close(l.open[0].id)
		l.open = slices.Delete(l.open, 0, 1)
	}
}

// CloseAll implements [store.LibraryFiles].
func (l *libraryFiles) CloseAll() {
	_ = call(func() error {
		l.closeOldest(0)
		return nil
	})
}
