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
	Values []float64 // as stored, the last dimension fastest
}

// New returns an empty file.
func New() *File { return &File{Attrs: store.Attrs{}} }

// Load reads the numeric variables of a file.
func Load(t testing.TB, path string) *File {
	t.Helper()
	in, err := netcdf.Open(path)
	check(t, err)
	f := New()
	maps.Copy(f.Attrs, in.Attrs)
	for _, v := range in.Vars {
		if !v.Type.Numeric() {
			continue
		}
		attrs, err := v.Attrs()
		check(t, err)
		values, err := v.Floats()
		check(t, err)
		f.Vars = append(f.Vars, (&Var{v.Name, v.Type, v.Dims, attrs, values}).clone())
	}
	check(t, in.Close())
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

	// NetCDF-4 only.
	Chunk     map[string]int // lengths by dimension, the others being whole; nil for no chunks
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

// SaveAs writes the file. Only a leading dimension stays unlimited.
func (f *File) SaveAs(t testing.TB, path string, s Storage) {
	t.Helper()
	inner := map[string]bool{}
	for _, v := range f.Vars {
		for n, d := range v.Dims {
			inner[d.Name] = inner[d.Name] || n > 0
		}
	}
	var specs []netcdf.VarSpec
	for _, v := range f.Vars {
		spec := netcdf.VarSpec{Name: v.Name, Type: v.Type, Attrs: v.clone().Attrs, BigEndian: s.BigEndian}
		if fill, declared := spec.Attrs["_FillValue"]; declared {
			spec.Attrs["_FillValue"] = store.Numbers(v.Type, fill.Numbers...)
		}
		for _, d := range v.Dims {
			d.Unlimited = d.Unlimited && !inner[d.Name]
			spec.Dims = append(spec.Dims, d)
			if length, cut := s.Chunk[d.Name]; s.Chunk != nil {
				if !cut || length > d.Len {
					length = d.Len
				}
				spec.Chunk, spec.Deflate, spec.Shuffle, spec.Checksum = append(spec.Chunk, max(length, 1)), s.Deflate, s.Shuffle, s.Checksum
			}
		}
		specs = append(specs, spec)
	}
	_ = os.Remove(path) // so that a reader that still has the old file open is no obstacle
	w, err := netcdf.Create(path, s.Format, f.Attrs, specs)
	check(t, err)
	for _, v := range f.Vars {
		if len(v.Values) > 0 {
			w.Put(v.Name, v.Values)
		}
	}
	check(t, w.Close())
}

func (v *Var) clone() *Var {
	c := &Var{v.Name, v.Type, slices.Clone(v.Dims), store.Attrs{}, v.Values}
	maps.Copy(c.Attrs, v.Attrs)
	return c
}

// Copy returns a file that shares nothing with f.
func (f *File) Copy() *File {
	c := New()
	maps.Copy(c.Attrs, f.Attrs)
	for _, v := range f.Vars {
		v = v.clone()
		v.Values = slices.Clone(v.Values)
		c.Vars = append(c.Vars, v)
	}
	return c
}
