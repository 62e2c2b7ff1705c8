package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Writer fills in the variables of a new file. After an error it does nothing more, and Close reports the error.
// The file should then be removed. A Writer is not safe for concurrent use.
type Writer struct {
	path string
	kind Kind
	id   C.int
	dims map[string]store.Dim
	vars map[string]definedVar
	err  error // the first error
}

type definedVar struct {
	id        C.int
	valueType store.Type
	shape     []int
}

// Put writes values, and converts them to the variable's type. The indices in at fix the leading dimensions, and the
// values fill all the other dimensions.
func (w *Writer) Put(name string, values []float64, at ...int) {
	w.put(name, len(values), at, func(v definedVar, start, count *C.size_t) error {
		if slices.ContainsFunc(values, func(x float64) bool { return escapesRangeCheck(x, v.valueType) }) {
			return status(C.NC_ERANGE)
		}
		if v.valueType != store.Uint64 {
			code, errno := C.nc_put_vara_double(w.id, v.id, start, count, (*C.double)(unsafe.SliceData(values)))
			return statusOfIO(code, errno)
		}
		// If libnetcdf 4.9.0 converts them, it turns every value above 2^63 into 2^63.
		integers := make([]C.ulonglong, len(values))
		for i, x := range values {
			integers[i] = C.ulonglong(x)
		}
		code, errno := C.nc_put_vara_ulonglong(w.id, v.id, start, count, unsafe.SliceData(integers))
		return statusOfIO(code, errno)
	})
}

// escapesRangeCheck reports whether x does not fit a type, in a case that libnetcdf would not refuse. Its check lets
// NaN and 2^63 through to an integer, and it never sees the floats that Put converts to Uint64.
func escapesRangeCheck(x float64, t store.Type) bool {
	switch t {
	case store.Float32, store.Float64:
		return false
	case store.Int64:
		return math.IsNaN(x) || x >= 1<<63
	case store.Uint64:
		return math.IsNaN(x) || x < 0 || x >= 1<<64
	default:
		return math.IsNaN(x)
	}
}

// PutStrings fills a 2-D variable of characters, with one string for each row. If at gives an index, it fills only
// that row.
func (w *Writer) PutStrings(name string, rows []string, at ...int) {
	if w.err != nil {
		return
	}
	var text []byte
	if shape := w.vars[name].shape; len(shape) == 2 {
		width := shape[1]
		text = make([]byte, len(rows)*width)
		for n, row := range rows {
			if len(row) > width {
				w.err = fmt.Errorf("variable %s has no room for %q", name, row)
				return
			}
			copy(text[n*width:], row)
		}
	}
	w.put(name, len(text), at, func(v definedVar, start, count *C.size_t) error {
		code, errno := C.nc_put_vara_text(w.id, v.id, start, count, (*C.char)(unsafe.Pointer(unsafe.SliceData(text))))
		return statusOfIO(code, errno)
	})
}

// put checks that a variable takes so many values at the indices, and then calls write on the library's thread.
func (w *Writer) put(name string, values int, at []int, write func(v definedVar, start, count *C.size_t) error) {
	if w.err != nil {
		return
	}
	v, defined := w.vars[name]
	if !defined || !v.takes(values, at) {
		w.err = fmt.Errorf("variable %s is not defined to take %d values at %v", name, values, at)
		return
	}
	start := make([]int, len(v.shape))
	count := slices.Clone(v.shape)
	for d, index := range at {
		start[d] = index
		count[d] = 1
	}
	if err := call(func() error { return write(v, cSizes(start), cSizes(count)) }); err != nil {
		w.err = fmt.Errorf("variable %s: %w", name, err)
	}
}

// takes reports whether so many values just fill the dimensions that the indices leave free.
func (v definedVar) takes(values int, at []int) bool {
	if len(at) > len(v.shape) || len(at) > 0 && slices.Min(at) < 0 {
		return false
	}
	return store.Product(v.shape[len(at):]...) == int64(values)
}

// Close finishes the file, and returns the first error in writing it.
func (w *Writer) Close() error {
	err := call(w.finish)
	if w.err != nil {
		err = w.err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	return nil
}

// finish flushes the file before it closes it, for two reasons. Closing a classic file drops the error of its last
// write. And closing a NetCDF-4 file that cannot be written crashes, so such a file is left open until the program
// ends. It runs on the library's thread.
func (w *Writer) finish() error {
	code, errno := C.nc_sync(w.id)
	flushErr := statusOfIO(code, errno)
	if flushErr != nil && w.kind == NetCDF4 {
		w.id = closedID
		return flushErr
	}
	closeErr := closeOnce(&w.id)
	if flushErr != nil {
		return flushErr
	}
	return closeErr
}

// Reopen lets a Writer that has been closed go on. With it, a program can add records to more files than it may hold
// open.
func (w *Writer) Reopen() error {
	if w.id != closedID {
		return fmt.Errorf("%s: it is still open", w.path)
	}
	if err := w.reopen(); err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	return nil
}

func (w *Writer) reopen() error {
	if w.err != nil {
		return w.err
	}
	absolute, err := store.AbsolutePath(w.path)
	if err != nil {
		return err
	}
	return call(func() error {
		var id C.int
		code, errno := C.nc_open(cText(absolute), C.NC_WRITE, &id)
		if code == C.NC_NOERR {
			w.id = id
		}
		return statusOfIO(code, errno)
	})
}
