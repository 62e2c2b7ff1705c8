package netcdf

// #include <netcdf.h>
import "C"

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Kind is a kind of NetCDF file.
type Kind int

// The formats.
const (
	Classic  Kind = 0
	Offset64 Kind = C.NC_64BIT_OFFSET
	CDF5     Kind = C.NC_64BIT_DATA
	NetCDF4  Kind = C.NC_NETCDF4
)

// A VarSpec describes a variable to be written.
type VarSpec struct {
	Name  string
	Type  store.Type
	Dims  []store.Dim
	Attrs store.Attrs

	// NetCDF-4 only.
	Chunk     []int
	Deflate   int // level, or 0
	Shuffle   bool
	Checksum  bool
	BigEndian bool
}

// A Writer fills in the variables of a new file. After an error it does
// nothing more, and Close reports the error; the file should then be removed.
// It is not safe for concurrent use.
type Writer struct {
	path   string
	format Kind
	id     C.int
	dims   map[string]store.Dim
	vars   map[string]writtenVar
	err    error
}

type writtenVar struct {
	id    C.int
	kind  store.Type
	shape []int
}

// Create makes a file, replacing any of that name, and defines all it holds.
func Create(path string, format Kind, attrs store.Attrs, vars []VarSpec) (*Writer, error) {
	w := &Writer{path: path, format: format, dims: map[string]store.Dim{}, vars: map[string]writtenVar{}}
	abs, err := store.AbsolutePath(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := call(func() error {
		var id C.int
		code, errno := C.nc_create(cText(abs), C.int(format), &id)
		if err := statusOfIO(code, errno); err != nil {
			return err
		}
		w.id = id
		err := writeAttrs(id, C.NC_GLOBAL, attrs)
		for _, v := range vars {
			if failure := w.define(v); err == nil && failure != nil {
				err = fmt.Errorf("variable %s: %w", v.Name, failure)
			}
		}
		if err == nil {
			code, errno = C.nc_enddef(id)
			err = statusOfIO(code, errno)
		}
		if err != nil && format == NetCDF4 {
			_ = w.finish() // the first error is the one to tell
		} else if err != nil {
			C.nc_abort(id)
		}
		return err
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

func (w *Writer) define(v VarSpec) error {
	if v.Chunk != nil && len(v.Chunk) != len(v.Dims) {
		return fmt.Errorf("it has %d dimensions, but its chunks are %v", len(v.Dims), v.Chunk)
	}
	dims, shape := make([]C.int, len(v.Dims)+1), make([]int, len(v.Dims))
	for n, d := range v.Dims {
		if first, seen := w.dims[d.Name]; seen && !d.Unlimited && first.Len != d.Len {
			return fmt.Errorf("dimension %s has the lengths %d and %d", d.Name, first.Len, d.Len)
		}
		w.dims[d.Name] = d
		if shape[n] = d.Len; d.Unlimited {
			d.Len = C.NC_UNLIMITED
		}
		if C.nc_inq_dimid(w.id, cText(d.Name), &dims[n]) != C.NC_NOERR {
			if err := status(C.nc_def_dim(w.id, cText(d.Name), C.size_t(d.Len), &dims[n])); err != nil {
				return err
			}
		}
	}
	var id C.int
	err := status(C.nc_def_var(w.id, cText(v.Name), C.nc_type(v.Type), C.int(len(v.Dims)), &dims[0], &id))
	w.vars[v.Name] = writtenVar{id, v.Type, shape}
	flag := map[bool]C.int{true: 1}
	if err == nil && v.Chunk != nil {
		err = status(C.nc_def_var_chunking(w.id, id, C.NC_CHUNKED, cSizes(v.Chunk)))
	}
	if err == nil && (v.Deflate > 0 || v.Shuffle) {
		err = status(C.nc_def_var_deflate(w.id, id, flag[v.Shuffle], flag[v.Deflate > 0], C.int(v.Deflate)))
	}
	if err == nil && v.Checksum {
		err = status(C.nc_def_var_fletcher32(w.id, id, C.NC_FLETCHER32))
	}
	if err == nil && v.BigEndian {
		err = status(C.nc_def_var_endian(w.id, id, C.NC_ENDIAN_BIG))
	}
	return cmp.Or(err, writeAttrs(w.id, id, v.Attrs))
}

func writeAttrs(file, variable C.int, attrs store.Attrs) error {
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		var code C.int
		if a := attrs[name]; a.Type.Numeric() {
			code = C.nc_put_att_double(file, variable, cText(name), C.nc_type(a.Type), C.size_t(len(a.Numbers)), (*C.double)(unsafe.SliceData(a.Numbers)))
		} else {
			code = C.nc_put_att_text(file, variable, cText(name), C.size_t(len(a.Text)), cText(a.Text))
		}
		if err := status(code); err != nil {
			return fmt.Errorf("attribute %s: %w", name, err)
		}
	}
	return nil
}

// Put writes values, converted to the variable's type. The indices at fix the
// leading dimensions, and the values fill all the rest.
func (w *Writer) Put(name string, values []float64, at ...int) {
	w.put(name, len(values), at, func(id C.int, start, count *C.size_t) error {
		kind := w.vars[name].kind
		// libnetcdf's check of the range lets NaN and 2^63 through to an integer.
		if kind != store.Float32 && kind != store.Float64 && slices.ContainsFunc(values, func(x float64) bool {
			return math.IsNaN(x) || kind == store.Int64 && x >= 1<<63 || kind == store.Uint64 && (x < 0 || x >= 1<<64)
		}) {
			return status(C.NC_ERANGE)
		}
		if kind != store.Uint64 {
			code, errno := C.nc_put_vara_double(w.id, id, start, count, (*C.double)(unsafe.SliceData(values)))
			return statusOfIO(code, errno)
		}
		// libnetcdf 4.9.0 turns every value above 2^63 into 2^63.
		whole := make([]C.ulonglong, len(values))
		for i, x := range values {
			whole[i] = C.ulonglong(x)
		}
		code, errno := C.nc_put_vara_ulonglong(w.id, id, start, count, unsafe.SliceData(whole))
		return statusOfIO(code, errno)
	})
}

// PutStrings fills a 2-D variable of characters, a string to a row, or the one
// row that at gives.
func (w *Writer) PutStrings(name string, rows []string, at ...int) {
	var text []byte
	if shape := w.vars[name].shape; len(shape) == 2 {
		for _, row := range rows {
			if len(row) > shape[1] {
				w.err = cmp.Or(w.err, fmt.Errorf("variable %s has no room for %q", name, row))
			}
			text = append(append(text, row...), make([]byte, max(0, shape[1]-len(row)))...)
		}
	}
	w.put(name, len(text), at, func(id C.int, start, count *C.size_t) error {
		code, errno := C.nc_put_vara_text(w.id, id, start, count, (*C.char)(unsafe.Pointer(unsafe.SliceData(text))))
		return statusOfIO(code, errno)
	})
}

func (w *Writer) put(name string, n int, at []int, write func(id C.int, start, count *C.size_t) error) {
	if w.err != nil {
		return
	}
	v, defined := w.vars[name]
	if !defined || len(at) > len(v.shape) || len(at) > 0 && slices.Min(at) < 0 || store.Product(v.shape[len(at):]...) != int64(n) {
		w.err = fmt.Errorf("variable %s is not defined to take %d values at %v", name, n, at)
		return
	}
	start, count := make([]int, len(v.shape)), slices.Clone(v.shape)
	for d, i := range at {
		start[d], count[d] = i, 1
	}
	if err := call(func() error { return write(v.id, cSizes(start), cSizes(count)) }); err != nil {
		w.err = fmt.Errorf("variable %s: %w", name, err)
	}
}

// Close finishes the file, and returns the first error in writing it.
func (w *Writer) Close() error {
	if err := cmp.Or(w.err, call(w.finish)); err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	return nil
}

// finish flushes the file before it closes it, for two reasons. Closing a classic
// file drops the error of its last write. And closing a NetCDF-4 file that cannot be
// written crashes, so that one is left open until the program ends.
func (w *Writer) finish() error {
	code, errno := C.nc_sync(w.id)
	err := statusOfIO(code, errno)
	if err != nil && w.format == NetCDF4 {
		w.id = closed
		return err
	}
	return cmp.Or(err, closeOnce(&w.id))
}

// Reopen lets a Writer that has been closed go on, so that a program can add
// records to more files than it may hold open.
func (w *Writer) Reopen() error {
	if w.id != closed {
		return fmt.Errorf("%s: it is still open", w.path)
	}
	abs, err := store.AbsolutePath(w.path)
	if err = cmp.Or(w.err, err); err == nil {
		err = call(func() error {
			var id C.int
			code, errno := C.nc_open(cText(abs), C.NC_WRITE, &id)
			if code == C.NC_NOERR {
				w.id = id
			}
			return statusOfIO(code, errno)
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	return nil
}
