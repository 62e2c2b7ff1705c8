package netcdf

/*
#include <hdf5.h>

// open_file opens a file with no cache of chunks, because each chunk is read whole and only once. If the program has
// the file open already, HDF5 requires both to close it in the same way, so this tries each way that is likely.
static hid_t open_file(const char *path) {
	hid_t access = H5Pcreate(H5P_FILE_ACCESS), file = -1;
	H5Pset_cache(access, 0, 1, 0, 1);
	H5F_close_degree_t degrees[] = {H5F_CLOSE_WEAK, H5F_CLOSE_SEMI};
	for (int i = 0; i < 2 && file < 0; i++) {
		H5Pset_fclose_degree(access, degrees[i]);
		file = H5Fopen(path, H5F_ACC_RDONLY, access);
	}
	H5Pclose(access);
	return file;
}

// read_box reads a box of a dataset as values of one of NetCDF's types. It returns a negative number if it fails.
static herr_t read_box(hid_t file, const char *name, int type, int rank, const hsize_t *start, const hsize_t *count,
		void *values) {
	hid_t set = H5Dopen2(file, name, H5P_DEFAULT);
	if (set < 0) return -1;
	hid_t stored = H5Dget_type(set), from = H5Dget_space(set), to = H5Screate_simple(rank, count, NULL);
	hid_t types[] = {
		-1, H5T_NATIVE_INT8, stored, H5T_NATIVE_INT16, H5T_NATIVE_INT32, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE,
		H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
	};
	herr_t result = H5Sget_simple_extent_ndims(from) == rank ? 0 : -1;
	if (result >= 0 && rank > 0) result = H5Sselect_hyperslab(from, H5S_SELECT_SET, start, NULL, count, NULL);
	if (result >= 0) result = H5Dread(set, types[type], to, from, H5P_DEFAULT, values);
	H5Sclose(to);
	H5Sclose(from);
	H5Tclose(stored);
	H5Dclose(set);
	return result;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
)

// This file reads the storage that only the HDF5 library can decode. The library is asked for values and never for
// attributes, so it meets only structures that package hdf5 has checked.

// A libraryDecoder is the [store.ChunkDecoder] of a variable that HDF5 has to read.
type libraryDecoder struct {
	openFiles *libraryFiles
	file      *store.File
	path      string // of the dataset in the file
	stored    *hdf5.Dataset
	chunks    *indexedChunks // nil unless the variable has chunks in this file
	valueType store.Type
	fill      float64
}

func (d *netcdf4Driver) newLibraryDecoder(v *netcdf4Var, fill float64, chunks *indexedChunks) *libraryDecoder {
	openFiles := d.pool.LibraryFiles(formatName, func() store.LibraryFiles { return &libraryFiles{pool: d.pool} })
	if v.external || v.Dataset.Storage != hdf5.Chunked {
		chunks = nil
	}
	return &libraryDecoder{
		openFiles: openFiles.(*libraryFiles),
		file:      d.file,
		path:      v.path,
		stored:    v.Dataset,
		chunks:    chunks,
		valueType: v.public.Type,
		fill:      fill,
	}
}

// Decode implements [store.ChunkDecoder]. The block holds only the part of the chunk that is inside the array.
func (l *libraryDecoder) Decode(c store.Chunk, block *store.Block, _ *[]byte) error {
	if l.chunks != nil {
		place, written, err := l.chunks.lookUp(c.Number())
		if err != nil || !written {
			block.Absent = true
			return err
		}
		if err := l.chunks.checkForLibrary(place); err != nil {
			return err
		}
	}
	start, count := c.Box()
	block.Shape = count
	block.Data = resized(block.Data, c.Bytes())
	// In a variable that was made without fill, HDF5 skips what was never written.
	l.valueType.PutAll(block.Data, l.fill)

	var cStart, cCount [store.MaxRank]C.hsize_t
	for d := range start {
		cStart[d], cCount[d] = C.hsize_t(start[d]), C.hsize_t(count[d])
	}
	return callOn(l.file.Path(), func() error {
		id, err := l.openFiles.use(l.file)
		if err != nil {
			return err
		}
		defer l.openFiles.closeOldest(l.openFiles.pool.MaxLibraryFiles())
		rank, dst := C.int(len(l.stored.Shape)), unsafe.Pointer(&block.Data[0])
		if result := C.read_box(id, cText(l.path), C.int(l.valueType), rank, &cStart[0], &cCount[0], dst); result < 0 {
			return l.explainFailedRead()
		}
		return nil
	})
}

// explainFailedRead gives the likely cause of a failed read, and the remedy. It runs on the library's thread.
func (l *libraryDecoder) explainFailedRead() error {
	// A filter that is read here may be missing from HDF5 too, but it is not the one that the user should replace.
	for _, passOverOurs := range []bool{true, false} {
		for _, f := range l.stored.Filters {
			if passOverOurs && slices.Contains(ownFilters, f.ID) || C.H5Zfilter_avail(C.H5Z_filter_t(f.ID)) > 0 {
				continue
			}
			return fmt.Errorf("it needs %s, for which HDF5 has no plugin here; set HDF5_PLUGIN_PATH to a folder "+
				"that has one, or rewrite the file where it can be read, with nccopy -F none -d 1", describeFilter(f))
		}
	}
	if l.stored.Storage == hdf5.Elsewhere {
		return errors.New("its values lie in other files, which cannot be read; put those where its header says")
	}
	return newerOrCorrupt("HDF5 cannot read its values")
}

func newerOrCorrupt(symptom string) error {
	return fmt.Errorf("%s: either its format is newer than HDF5 %s, or %w", symptom, hdf5Version(), store.ErrCorrupt)
}

// openInHDF5 opens a file in the library. It runs on the library's thread.
func openInHDF5(path string) (C.hid_t, error) {
	id, errno := C.open_file(cText(path))
	switch {
	case id >= 0:
		return id, nil
	case lacksResource(errno):
		return id, errno
	}
	f, err := os.Open(path)
	if err != nil {
		return id, err
	}
	defer func() { _ = f.Close() }() // The file was only locked.
	switch err := lockToRead(f); {
	case err == nil, errors.Is(err, syscall.ENOSYS): // HDF5 does without a lock if the file system has none.
		return id, newerOrCorrupt("HDF5 cannot open it")
	case errors.Is(err, errBeingWritten):
		return id, err
	default:
		return id, fmt.Errorf("HDF5 cannot lock it: %w; set HDF5_USE_FILE_LOCKING=FALSE", err)
	}
}

// libraryFiles lists the files that HDF5 has open to read chunks for one pool. Only the library's thread
// touches the list.
type libraryFiles struct {
	pool *store.Pool
	open []libraryFile // with the least recently used first
}

type libraryFile struct {
	file *store.File
	id   C.hid_t
}

// use returns HDF5's id for a file, and opens the file if that is needed.
func (l *libraryFiles) use(file *store.File) (C.hid_t, error) {
	if at := slices.IndexFunc(l.open, func(f libraryFile) bool { return f.file == file }); at >= 0 {
		found := l.open[at]
		l.open = append(slices.Delete(l.open, at, at+1), found)
		return found.id, nil
	}
	l.closeOldest(max(0, l.pool.MaxLibraryFiles()-1))
	id, err := openInHDF5(file.Path())
	if err != nil {
		return 0, err
	}
	if err := file.CheckSame(); err != nil {
		C.H5Fclose(id)
		return 0, err
	}
	l.open = append(l.open, libraryFile{file, id})
	return id, nil
}

// closeOldest closes files until no more than keep are open.
func (l *libraryFiles) closeOldest(keep int) {
	for len(l.open) > keep {
		C.H5Fclose(l.open[0].id)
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
