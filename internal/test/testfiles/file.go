package testfiles

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// A File is a NetCDF file in memory. Its methods change it and return it, unless
// they say that they copy. They panic on a name that it does not have.
type File struct {
	Attrs store.Attrs
	Vars  []*Var
}

// A Var is a numeric variable.
type Var struct {
	Name   string
	Type   store.Type
	Dims   []store.Dim
	Attrs  store.Attrs
	Values []float64 // as they are stored, with the last dimension varying fastest
}

// New returns an empty file.
func New() *File { return &File{Attrs: store.Attrs{}} }

// Load reads the numeric variables of a file.
func Load(t testing.TB, path string) *File {
	t.Helper()
	dataset, err := netcdf.Open(path)
	check(t, err)
	f := New()
	maps.Copy(f.Attrs, dataset.Attrs)
	for _, v := range dataset.Vars {
		if !v.Type.Numeric() {
			continue
		}
		attrs, err := v.Attrs()
		check(t, err)
		values, err := v.Floats()
		check(t, err)
		loaded := Var{Name: v.Name, Type: v.Type, Dims: v.Dims, Attrs: attrs, Values: values}
		f.Vars = append(f.Vars, loaded.cloneHeader())
	}
	check(t, dataset.Close())
	return f
}

// Edit loads, changes and saves each file in a directory that matches a pattern.
func Edit(t testing.TB, dir, pattern string, change func(*File)) {
	t.Helper()
	for _, path := range Glob(t, dir, pattern) {
		f := Load(t, path)
		change(f)
		f.Save(t, path)
	}
}

// Storage says how a file is laid out on disk.
type Storage struct {
	Format netcdf.Kind

	// These fields apply only to NetCDF-4. Chunk gives the length of a chunk along each named dimension, and a chunk
	// spans the whole of the others. If Chunk is nil, no chunks are asked for and no filter is applied.
	Chunk     map[string]int
	Deflate   int
	Shuffle   bool
	Checksum  bool
	BigEndian bool
}

// Save writes the file as CDF-5, which takes every type.
func (f *File) Save(t testing.TB, path string) {
	t.Helper()
	f.SaveAs(t, path, Storage{Format: netcdf.CDF5})
}

// SaveAs writes the file. A dimension stays unlimited only if it comes first in every variable that has it.
func (f *File) SaveAs(t testing.TB, path string, s Storage) {
	t.Helper()
	isInner := map[string]bool{}
	for _, v := range f.Vars {
		for n, dim := range v.Dims {
			isInner[dim.Name] = isInner[dim.Name] || n > 0
		}
	}
	var specs []netcdf.VarSpec
	for _, v := range f.Vars {
		specs = append(specs, v.spec(s, isInner))
	}
	// A reader may still have the old file open, and that would keep libnetcdf from replacing it.
	_ = os.Remove(path)
	w, err := netcdf.Create(path, s.Format, f.Attrs, specs)
	check(t, err)
	for _, v := range f.Vars {
		if len(v.Values) > 0 {
			w.Put(v.Name, v.Values)
		}
	}
	check(t, w.Close())
}

// spec describes the variable to the writer. It gives the fill value the variable's type, as NetCDF requires.
func (v *Var) spec(s Storage, isInner map[string]bool) netcdf.VarSpec {
	header := v.cloneHeader()
	spec := netcdf.VarSpec{Name: v.Name, Type: v.Type, Dims: header.Dims, Attrs: header.Attrs, BigEndian: s.BigEndian}
	if fill, declared := spec.Attrs["_FillValue"]; declared {
		spec.Attrs["_FillValue"] = store.Numbers(v.Type, fill.Numbers...)
	}
	for n, dim := range spec.Dims {
		spec.Dims[n].Unlimited = dim.Unlimited && !isInner[dim.Name]
	}
	if s.Chunk == nil || len(v.Dims) == 0 {
		return spec
	}
	for _, dim := range v.Dims {
		length, named := s.Chunk[dim.Name]
		if !named || length > dim.Len {
			length = dim.Len
		}
		spec.Chunk = append(spec.Chunk, max(length, 1))
	}
	spec.Deflate = s.Deflate
	spec.Shuffle = s.Shuffle
	spec.Checksum = s.Checksum
	return spec
}

// cloneHeader returns a variable that has its own dimensions and attributes, but shares its values with v.
func (v *Var) cloneHeader() *Var {
	clone := &Var{Name: v.Name, Type: v.Type, Dims: slices.Clone(v.Dims), Attrs: store.Attrs{}, Values: v.Values}
	maps.Copy(clone.Attrs, v.Attrs)
	return clone
}

// Copy returns a file that shares nothing with f.
func (f *File) Copy() *File {
	copied := New()
	maps.Copy(copied.Attrs, f.Attrs)
	for _, v := range f.Vars {
		clone := v.cloneHeader()
		clone.Values = slices.Clone(v.Values)
		copied.Vars = append(copied.Vars, clone)
	}
	return copied
}
