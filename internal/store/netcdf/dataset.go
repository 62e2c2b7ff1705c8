package netcdf

// #include <netcdf.h>
import "C"

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A driver is the root group of a NetCDF file that is open for reading. It is the [store.Driver] of its dataset.
// The index of a variable is also its id in libnetcdf.
type driver struct {
	path     string // as the user gave it
	file     *store.File
	pool     *store.Pool
	ownsPool bool

	id      C.int
	classic *classicHeader // nil for NetCDF-4
	hdf5    hdf5File
}

// open reads the header of a file, and checks that the file is as long as its header says.
func open(path string, pool *store.Pool, ownsPool bool) (*store.Dataset, error) {
	d := &driver{path: path, pool: pool, ownsPool: ownsPool}
	dataset, err := d.open()
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return dataset, nil
}

func (d *driver) open() (dataset *store.Dataset, err error) {
	d.file, err = store.NewFile(d.path, d.pool)
	if err != nil {
		return nil, err
	}
	if err := d.file.Use(d.readClassicHeader); err != nil {
		return nil, err
	}
	err = callOn(d.path, func() (err error) {
		d.id, err = openToRead(d.file.Path())
		if err != nil {
			return err
		}
		dataset, err = d.readHeader()
		if err != nil {
			C.nc_close(d.id)
			return store.Corruptf("%v", err)
		}
		return nil
	})
	return dataset, err
}

// readClassicHeader sets d.classic if the file has one of the classic formats.
func (d *driver) readClassicHeader(f *os.File) (err error) {
	var signature [len(classicSignature)]byte
	if _, err := f.ReadAt(signature[:], 0); err != nil {
		return store.Corruptf("it is all but empty")
	}
	if string(signature[:]) == classicSignature {
		d.classic, err = readClassicHeader(f, d.file.Size())
	}
	return err
}

// readHeader asks libnetcdf for the variables and the global attributes. It runs on the library's thread.
func (d *driver) readHeader() (*store.Dataset, error) {
	vars, err := d.readVars()
	if err != nil {
		return nil, err
	}
	attrs, err := readAttrs(d.id, C.NC_GLOBAL)
	if err != nil {
		return nil, err
	}
	return store.NewDataset(d.path, d.file, attrs, vars, d), nil
}

func (d *driver) readVars() ([]*store.Var, error) {
	var count C.int
	if err := status(C.nc_inq_nvars(d.id, &count)); err != nil {
		return nil, err
	}
	dims, err := newDimTable(d.id)
	if err != nil {
		return nil, err
	}
	if d.classic != nil && len(d.classic.vars) != int(count) {
		return nil, errors.New("its list of variables is inconsistent")
	}

	var vars []*store.Var
	dimIDs := make([]C.int, C.NC_MAX_VAR_DIMS)
	for id := range count {
		var valueType C.nc_type
		var rank C.int
		if err := status(C.nc_inq_var(d.id, id, &nameBuffer[0], &valueType, &rank, &dimIDs[0], nil)); err != nil {
			return nil, err
		}
		v := &store.Var{Name: C.GoString(&nameBuffer[0]), Type: store.Type(valueType)}
		for _, dimID := range dimIDs[:rank] {
			dim, err := dims.lookUp(dimID)
			if err != nil {
				return nil, err
			}
			v.Dims = append(v.Dims, dim)
		}
		vars = append(vars, v)
	}
	return vars, nil
}

// A dimTable asks libnetcdf for each dimension only once, because the length of an unlimited one is costly to find.
type dimTable struct {
	file      C.int
	unlimited []C.int
	known     map[C.int]store.Dim
}

func newDimTable(file C.int) (*dimTable, error) {
	var count C.int
	if err := status(C.nc_inq_unlimdims(file, &count, nil)); err != nil {
		return nil, err
	}
	unlimited := make([]C.int, count+1)
	if err := status(C.nc_inq_unlimdims(file, &count, &unlimited[0])); err != nil {
		return nil, err
	}
	return &dimTable{file: file, unlimited: unlimited[:count], known: map[C.int]store.Dim{}}, nil
}

func (t *dimTable) lookUp(id C.int) (store.Dim, error) {
	if dim, known := t.known[id]; known {
		return dim, nil
	}
	var length C.size_t
	if err := status(C.nc_inq_dim(t.file, id, &nameBuffer[0], &length)); err != nil {
		return store.Dim{}, err
	}
	t.known[id] = store.Dim{
		Name:      C.GoString(&nameBuffer[0]),
		Len:       int(min(length, 1<<60)),
		Unlimited: slices.Contains(t.unlimited, id),
	}
	return t.known[id], nil
}

// Attrs implements [store.Driver].
func (d *driver) Attrs(v *store.Var) (attrs store.Attrs, err error) {
	err = callOn(d.path, func() (err error) {
		attrs, err = readAttrs(d.id, C.int(v.Index()))
		return err
	})
	return attrs, err
}

// CanReadWhole implements [store.WholeReader]. libnetcdf misplaces the numbers of a variable that lags behind an
// inner unlimited dimension.
func (d *driver) CanReadWhole(v *store.Var) bool {
	if !v.Type.Numeric() || len(v.Dims) < 2 {
		return true
	}
	return !slices.ContainsFunc(v.Dims[1:], func(dim store.Dim) bool { return dim.Unlimited })
}

// ReadWhole implements [store.WholeReader].
func (d *driver) ReadWhole(v *store.Var, dst []byte) error {
	if v.Type.Numeric() {
		attrs, err := v.Attrs()
		if err != nil {
			return err
		}
		// In a variable that was made without fill, libnetcdf skips what was never written.
		v.Type.PutAll(dst, attrs.Fill(v.Type))
	}
	return callOn(d.path, func() error {
		return status(C.nc_get_var(d.id, C.int(v.Index()), unsafe.Pointer(&dst[0])))
	})
}

// Close implements [store.Driver].
func (d *driver) Close() error {
	if d.ownsPool {
		defer d.pool.Close()
	}
	return callOn(d.path, func() error {
		d.hdf5.close()
		return closeOnce(&d.id)
	})
}
