package netcdf

// #include <netcdf.h>
import "C"

import (
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A libraryDriver is the [store.Driver] of a classic file, whose names and attributes libnetcdf reads. The index of a
// variable is also its id in libnetcdf.
type libraryDriver struct {
	source
	id      C.int
	classic *classicHeader
}

// openWithLibrary reads a file's header with libnetcdf. Tests pass no classic header, to see how the library reads a
// NetCDF-4 file.
func openWithLibrary(s source, classic *classicHeader) (dataset *store.Dataset, err error) {
	d := &libraryDriver{source: s, classic: classic}
	err = callOn(d.path, func() (err error) {
		code, errno := C.nc_open(cText(d.file.Path()), C.NC_NOWRITE, &d.id)
		if err := statusOfIO(code, errno); err != nil {
			return explainFailedOpen(code, err)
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

// explainFailedOpen turns an error of nc_open into one that gives the likely cause and the remedy.
func explainFailedOpen(code C.int, err error) error {
	switch {
	case lacksResource(err):
		return err
	case code == C.NC_ENOTBUILT:
		return errors.New("this libnetcdf was built without its format; " +
			"convert it with nccopy -k nc4 where it was written")
	default:
		return store.Corruptf("%v", err)
	}
}

// readHeader asks libnetcdf for the variables and the global attributes. It runs on the library's thread.
func (d *libraryDriver) readHeader() (*store.Dataset, error) {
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

func (d *libraryDriver) readVars() ([]*store.Var, error) {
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
func (d *libraryDriver) Attrs(v *store.Var) (attrs store.Attrs, err error) {
	err = callOn(d.path, func() (err error) {
		attrs, err = readAttrs(d.id, C.int(v.Index()))
		return err
	})
	return attrs, err
}

// Layout implements [store.Driver]. A variable of a classic file is always flat and big-endian.
func (d *libraryDriver) Layout(v *store.Var) (store.Layout, error) {
	place := d.classic.vars[v.Index()]
	layout := store.Layout{Address: place.begin, Swapped: !cpu.IsBigEndian}
	if place.record {
		layout.RecordBytes = d.classic.recordBytes
	}
	return layout, nil
}

// CanReadWhole implements [store.WholeReader]. libnetcdf misplaces the numbers of a variable that lags behind an
// inner unlimited dimension.
func (d *libraryDriver) CanReadWhole(v *store.Var) bool {
	if !v.Type.Numeric() || len(v.Dims) < 2 {
		return true
	}
	return !slices.ContainsFunc(v.Dims[1:], func(dim store.Dim) bool { return dim.Unlimited })
}

// ReadWhole implements [store.WholeReader].
func (d *libraryDriver) ReadWhole(v *store.Var, dst []byte) error {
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
func (d *libraryDriver) Close() error {
	defer d.release()
	return callOn(d.path, func() error { return closeOnce(&d.id) })
}
