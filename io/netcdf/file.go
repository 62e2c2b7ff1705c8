package netcdf

// #include <netcdf.h>
import "C"

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"unsafe"
)

// MaxValues is the most that is read at once from an attribute, or by
// [Var.Floats] and [Var.Strings].
const MaxValues = 1 << 26

// A File is the root group of a NetCDF file, open for reading. It is not safe
// for concurrent use.
type File struct {
	Path  string
	Vars  []*Var
	Attrs Attrs

	id      C.int
	source  *source
	classic *classicHeader // nil for NetCDF-4
	hdf5    hdf5File
	byName  map[string]*Var
}

// A Dim is a dimension.
type Dim struct {
	Name      string
	Len       int
	Unlimited bool
}

// A Var is a variable of an open file.
type Var struct {
	Name string
	Type Type
	Dims []Dim

	file  *File
	id    C.int
	attrs Attrs
}

// Open opens a file on disk, and checks that it is as long as its header says.
func Open(path string) (*File, error) {
	f := &File{Path: path, byName: map[string]*Var{}}
	if err := f.open(); err != nil {
		if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Info describes the file as it was when it was opened.
func (f *File) Info() fs.FileInfo { return f.source.info }

func (f *File) open() error {
	abs, err := absolute(f.Path)
	if err != nil {
		return err
	}
	info, err := os.Stat(abs)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	f.source = &source{path: abs, info: info}
	if err := f.source.use(f.readClassic); err != nil {
		return err
	}
	return callOn(f.Path, func() error {
		var id C.int
		if code := C.nc_open(cText(abs), C.NC_NOWRITE, &id); code == C.NC_ENOTNC {
			return fmt.Errorf("not NetCDF, or %w", ErrCorrupt)
		} else if code != C.NC_NOERR {
			return corrupt(status(code).Error())
		}
		f.id = id
		if err := f.readHeader(); err != nil {
			C.nc_close(id)
			return corrupt(err.Error())
		}
		return nil
	})
}

func (f *File) readClassic(r *os.File) (err error) {
	var magic [3]byte
	if _, err := r.ReadAt(magic[:], 0); err != nil {
		return corrupt("it is all but empty")
	}
	if string(magic[:]) == "CDF" {
		f.classic, err = readClassicHeader(r, f.source.info.Size())
	}
	return err
}

func (f *File) readHeader() error {
	var numVars, numUnlimited C.int
	if err := cmp.Or(status(C.nc_inq_nvars(f.id, &numVars)), status(C.nc_inq_unlimdims(f.id, &numUnlimited, nil))); err != nil {
		return err
	}
	unlimited := make([]C.int, numUnlimited+1)
	if err := status(C.nc_inq_unlimdims(f.id, &numUnlimited, &unlimited[0])); err != nil {
		return err
	}
	if f.classic != nil && len(f.classic.vars) != int(numVars) {
		return errors.New("its list of variables is inconsistent")
	}

	// The length of an unlimited dimension is costly to ask for, so ask once.
	dims := map[C.int]Dim{}
	name, ids := make([]C.char, C.NC_MAX_NAME+1), make([]C.int, C.NC_MAX_VAR_DIMS)
	for id := range numVars {
		var kind C.nc_type
		var rank C.int
		if err := status(C.nc_inq_var(f.id, id, &name[0], &kind, &rank, &ids[0], nil)); err != nil {
			return err
		}
		v := &Var{Name: C.GoString(&name[0]), Type: Type(kind), file: f, id: id}
		for _, dim := range ids[:rank] {
			if _, known := dims[dim]; !known {
				var n C.size_t
				if err := status(C.nc_inq_dim(f.id, dim, &name[0], &n)); err != nil {
					return err
				}
				d := Dim{Name: C.GoString(&name[0]), Len: int(min(n, 1<<60))}
				for _, u := range unlimited[:numUnlimited] {
					d.Unlimited = d.Unlimited || u == dim
				}
				dims[dim] = d
			}
			v.Dims = append(v.Dims, dims[dim])
		}
		f.Vars, f.byName[v.Name] = append(f.Vars, v), v
	}
	var err error
	f.Attrs, err = readAttrs(f.id, C.NC_GLOBAL)
	return err
}

// Close closes the file. Arrays taken from it stay usable.
func (f *File) Close() error {
	return callOn(f.Path, func() error {
		f.hdf5.close()
		return closeOnce(&f.id)
	})
}

// Var returns the variable of that name, or nil.
func (f *File) Var(name string) *Var { return f.byName[name] }

// Shape returns the lengths of the variable's dimensions.
func (v *Var) Shape() []int {
	shape := make([]int, len(v.Dims))
	for i, d := range v.Dims {
		shape[i] = d.Len
	}
	return shape
}

// Attrs returns the variable's attributes.
func (v *Var) Attrs() (Attrs, error) {
	if v.attrs != nil {
		return v.attrs, nil
	}
	err := v.call(func() (err error) {
		v.attrs, err = readAttrs(v.file.id, v.id)
		return err
	})
	return v.attrs, err
}

// Floats returns all the stored values of a small numeric variable.
func (v *Var) Floats() (values []float64, err error) {
	if !v.Type.Numeric() {
		return nil, fmt.Errorf("%s: variable %s holds %v values, not numbers", v.file.Path, v.Name, v.Type)
	}
	attrs, err := v.Attrs()
	if err != nil {
		return nil, err
	}
	// libnetcdf misplaces the values of a variable that lags an inner dimension.
	if n := product(v.Shape()...); len(v.Dims) > 1 && n <= MaxValues && slices.ContainsFunc(v.Dims[1:], func(d Dim) bool { return d.Unlimited }) {
		a, err := v.Array()
		if err != nil {
			return nil, err
		}
		s, n := everything(a)
		values = make([]float64, n)
		return values, Read(&Reader{}, a, s, values)
	}
	err = v.readAll(func(n int) C.int {
		stored := resized(nil, n*v.Type.Size())
		preset(stored, v.Type, attrs.fill(v.Type))
		code := C.nc_get_var(v.file.id, v.id, unsafe.Pointer(&stored[0]))
		values = make([]float64, n)
		convert(values, 1, stored, v.Type)
		return code
	})
	return values, err
}

// Strings returns a small 2-D variable of characters, a string for each row.
func (v *Var) Strings() (rows []string, err error) {
	if v.Type != Char || len(v.Dims) != 2 {
		return nil, fmt.Errorf("%s: variable %s is not a list of strings", v.file.Path, v.Name)
	}
	err = v.readAll(func(n int) C.int {
		text := make([]byte, n)
		code := C.nc_get_var_text(v.file.id, v.id, (*C.char)(unsafe.Pointer(&text[0])))
		for width := v.Dims[1].Len; len(text) > 0; text = text[width:] {
			rows = append(rows, string(bytes.TrimRight(text[:width], "\x00")))
		}
		return code
	})
	return rows, err
}

func (v *Var) readAll(read func(n int) C.int) error {
	n := product(v.Shape()...)
	if n == 0 {
		return nil
	}
	return v.call(func() error {
		if n > MaxValues {
			return fmt.Errorf("its %d values are more than the limit of %d", n, MaxValues)
		}
		return status(read(int(n)))
	})
}

func (v *Var) call(f func() error) error {
	if err := callOn(v.file.Path, f); err != nil {
		return fmt.Errorf("%s: variable %s: %w", v.file.Path, v.Name, err)
	}
	return nil
}
