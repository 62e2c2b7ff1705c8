package netcdf

// #include <netcdf.h>
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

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
		id, err := openToRead(abs)
		if err != nil {
			return err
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
	name, ids := nameBuffer[:], make([]C.int, C.NC_MAX_VAR_DIMS)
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
				d.Unlimited = slices.Contains(unlimited[:numUnlimited], dim)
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
