package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Kind is a kind of NetCDF file, as in nccopy -k.
type Kind int

// These are the kinds that can be written.
const (
	Classic  Kind = 0
	Offset64 Kind = C.NC_64BIT_OFFSET
	CDF5     Kind = C.NC_64BIT_DATA
	NetCDF4  Kind = C.NC_NETCDF4
)

// A VarSpec describes a variable that is to be written.
type VarSpec struct {
	Name  string
	Type  store.Type
	Dims  []store.Dim
	Attrs store.Attrs

	// These fields apply only to NetCDF-4.
	Chunk     []int // the shape of a chunk, or nil to let libnetcdf choose
	Deflate   int   // the level of compression, or 0 for none
	Shuffle   bool
	Checksum  bool
	BigEndian bool
}

// Create makes a file, and defines all that it holds. It replaces any file of that name.
func Create(path string, kind Kind, attrs store.Attrs, vars []VarSpec) (*Writer, error) {
	absolute, err := store.AbsolutePath(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	w := &Writer{path: path, kind: kind, dims: map[string]store.Dim{}, vars: map[string]definedVar{}}
	if err := call(func() error { return w.create(absolute, attrs, vars) }); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// The rest of this file runs on the library's thread.

func (w *Writer) create(absolutePath string, attrs store.Attrs, vars []VarSpec) error {
	var id C.int
	code, errno := C.nc_create(cText(absolutePath), C.int(w.kind), &id)
	if err := statusOfIO(code, errno); err != nil {
		return err
	}
	w.id = id
	err := w.defineAll(attrs, vars)
	if err == nil {
		return nil
	}
	if w.kind == NetCDF4 {
		_ = w.finish() // The first error is the one to report.
	} else {
		C.nc_abort(id)
	}
	return err
}

func (w *Writer) defineAll(attrs store.Attrs, vars []VarSpec) error {
	if err := writeAttrs(w.id, C.NC_GLOBAL, attrs); err != nil {
		return err
	}
	for _, v := range vars {
		if err := w.defineVar(v); err != nil {
			return fmt.Errorf("variable %s: %w", v.Name, err)
		}
	}
	code, errno := C.nc_enddef(w.id)
	return statusOfIO(code, errno)
}

func (w *Writer) defineVar(v VarSpec) error {
	if v.Chunk != nil && len(v.Chunk) != len(v.Dims) {
		return fmt.Errorf("it has %d dimensions, but its chunks are %v", len(v.Dims), v.Chunk)
	}
	dimIDs := make([]C.int, len(v.Dims)+1) // A scalar also needs a first element to point to.
	shape := make([]int, len(v.Dims))
	for n, dim := range v.Dims {
		id, err := w.defineDim(dim)
		if err != nil {
			return err
		}
		dimIDs[n] = id
		shape[n] = dim.Len
	}
	var id C.int
	code := C.nc_def_var(w.id, cText(v.Name), C.nc_type(v.Type), C.int(len(v.Dims)), &dimIDs[0], &id)
	if err := status(code); err != nil {
		return err
	}
	w.vars[v.Name] = definedVar{id: id, valueType: v.Type, shape: shape}
	if err := w.defineStorage(id, v); err != nil {
		return err
	}
	return writeAttrs(w.id, id, v.Attrs)
}

// defineDim returns the id of a dimension, and defines the dimension if it is new.
func (w *Writer) defineDim(dim store.Dim) (C.int, error) {
	if earlier, seen := w.dims[dim.Name]; seen && !dim.Unlimited && earlier.Len != dim.Len {
		return 0, fmt.Errorf("dimension %s has the lengths %d and %d", dim.Name, earlier.Len, dim.Len)
	}
	w.dims[dim.Name] = dim
	var id C.int
	if code := C.nc_inq_dimid(w.id, cText(dim.Name), &id); code == C.NC_NOERR {
		return id, nil
	}
	length := C.size_t(dim.Len)
	if dim.Unlimited {
		length = C.NC_UNLIMITED
	}
	err := status(C.nc_def_dim(w.id, cText(dim.Name), length, &id))
	return id, err
}

// defineStorage sets the chunks, the filters and the byte order of a variable.
func (w *Writer) defineStorage(id C.int, v VarSpec) error {
	if v.Chunk != nil {
		if err := status(C.nc_def_var_chunking(w.id, id, C.NC_CHUNKED, cSizes(v.Chunk))); err != nil {
			return err
		}
	}
	if v.Deflate > 0 || v.Shuffle {
		code := C.nc_def_var_deflate(w.id, id, cBool(v.Shuffle), cBool(v.Deflate > 0), C.int(v.Deflate))
		if err := status(code); err != nil {
			return err
		}
	}
	if v.Checksum {
		if err := status(C.nc_def_var_fletcher32(w.id, id, C.NC_FLETCHER32)); err != nil {
			return err
		}
	}
	if v.BigEndian {
		return status(C.nc_def_var_endian(w.id, id, C.NC_ENDIAN_BIG))
	}
	return nil
}

// writeAttrs writes attributes in the order of their names.
func writeAttrs(file, variable C.int, attrs store.Attrs) error {
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if err := writeAttr(file, variable, name, attrs[name]); err != nil {
			return fmt.Errorf("attribute %s: %w", name, err)
		}
	}
	return nil
}

func writeAttr(file, variable C.int, name string, attr store.Attr) error {
	if !attr.Type.Numeric() {
		return status(C.nc_put_att_text(file, variable, cText(name), C.size_t(len(attr.Text)), cText(attr.Text)))
	}
	count := C.size_t(len(attr.Numbers))
	numbers := (*C.double)(unsafe.SliceData(attr.Numbers))
	return status(C.nc_put_att_double(file, variable, cText(name), C.nc_type(attr.Type), count, numbers))
}
