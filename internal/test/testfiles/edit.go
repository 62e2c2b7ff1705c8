package testfiles

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Has reports whether the file has a variable.
func (f *File) Has(name string) bool {
	return slices.ContainsFunc(f.Vars, func(v *Var) bool { return v.Name == name })
}

// Var returns a variable.
func (f *File) Var(name string) *Var {
	at := slices.IndexFunc(f.Vars, func(v *Var) bool { return v.Name == name })
	if at < 0 {
		panic("testfiles: no variable " + name)
	}
	return f.Vars[at]
}

// Add adds or replaces a float64 variable, and returns it. A single value fills it.
func (f *File) Add(name string, dims []store.Dim, values ...float64) *Var {
	v := &Var{name, store.Float64, slices.Clone(dims), store.Attrs{}, slices.Clone(values)}
	if len(values) == 1 {
		v.Values = slices.Repeat(values, size(dims))
	}
	f.Vars = append(slices.DeleteFunc(f.Vars, func(v *Var) bool { return v.Name == name }), v)
	return v
}

// Drop removes variables.
func (f *File) Drop(names ...string) *File {
	for _, name := range names {
		at := slices.Index(f.Vars, f.Var(name))
		f.Vars = slices.Delete(f.Vars, at, at+1)
	}
	return f
}

// Keep removes every variable of three or more dimensions but those named.
func (f *File) Keep(names ...string) *File {
	f.Vars = slices.DeleteFunc(f.Vars, func(v *Var) bool { return len(v.Dims) >= 3 && !slices.Contains(names, v.Name) })
	return f
}

// Rename takes pairs of an old and a new name, of variables or dimensions.
func (f *File) Rename(pairs ...string) *File {
	for pair := range slices.Chunk(pairs, 2) {
		found := false
		rename := func(name *string) {
			if *name == pair[0] {
				*name, found = pair[1], true
			}
		}
		for _, v := range f.Vars {
			rename(&v.Name)
			for d := range v.Dims {
				rename(&v.Dims[d].Name)
			}
		}
		if !found {
			panic("testfiles: nothing is called " + pair[0])
		}
	}
	return f
}

// Set gives the file an attribute: a string, or else numbers.
func (f *File) Set(name string, value ...any) *File {
	f.Attrs[name] = attr(value)
	return f
}

// Set gives the variable an attribute: a string, or else numbers.
func (v *Var) Set(name string, value ...any) *Var {
	v.Attrs[name] = attr(value)
	return v
}

func attr(values []any) (a store.Attr) {
	for _, value := range values {
		switch x := value.(type) {
		case string:
			return store.Text(x)
		case int:
			a = store.Numbers(store.Int32, append(a.Numbers, float64(x))...)
		default:
			a = store.Numbers(store.Float64, append(a.Numbers, x.(float64))...)
		}
	}
	return a
}

// At returns a value by its 0-based indices, in the order of the dimensions.
func (v *Var) At(index ...int) *float64 {
	at := 0
	for d, dim := range v.Dims {
		at = at*dim.Len + index[d]
	}
	return &v.Values[at]
}

// Map replaces each value.
func (v *Var) Map(f func(x float64) float64) *Var {
	for n, x := range v.Values {
		v.Values[n] = f(x)
	}
	return v
}

// Retype changes the type, rounding the values to it.
func (v *Var) Retype(t store.Type) *Var {
	switch v.Type = t; t {
	case store.Float64:
		return v
	case store.Float32:
		return v.Map(func(x float64) float64 { return float64(float32(x)) })
	}
	return v.Map(math.Round)
}

func size(dims []store.Dim) int {
	n := 1
	for _, d := range dims {
		n *= d.Len
	}
	return n
}

// Take returns a copy with the given indices of a dimension, in the given order.
func (f *File) Take(dim string, indices ...int) *File {
	c := f.Copy()
	for _, v := range c.Vars {
		d := slices.IndexFunc(v.Dims, func(d store.Dim) bool { return d.Name == dim })
		if d < 0 {
			continue
		}
		inner := size(v.Dims[d+1:])
		var values []float64
		for block := range slices.Chunk(v.Values, v.Dims[d].Len*inner) {
			for _, n := range indices {
				values = append(values, block[n*inner:][:inner]...)
			}
		}
		v.Dims[d].Len, v.Values = len(indices), values
	}
	return c
}

// Slice returns a copy with the indices of a dimension from first up to end.
func (f *File) Slice(dim string, first, end int) *File {
	var indices []int
	for n := first; n < end; n++ {
		indices = append(indices, n)
	}
	return f.Take(dim, indices...)
}

// Transpose puts the dimensions of each variable in the given order. Those not
// named come last.
func (f *File) Transpose(order ...string) *File {
	for _, v := range f.Vars {
		old := *v
		v.Dims, v.Values = slices.Clone(old.Dims), make([]float64, len(old.Values))
		place := func(d store.Dim) int { return slices.Index(append(slices.Clip(order), d.Name), d.Name) }
		slices.SortStableFunc(v.Dims, func(a, b store.Dim) int { return place(a) - place(b) })
		index := make([]int, len(v.Dims))
		for n := range v.Values {
			for d, rest := len(v.Dims)-1, n; d >= 0; d-- {
				index[slices.Index(old.Dims, v.Dims[d])], rest = rest%v.Dims[d].Len, rest/v.Dims[d].Len
			}
			v.Values[n] = *old.At(index...)
		}
	}
	return f
}

// Tiles returns per-rank copies with NEMO's DOMAIN_* attributes, by file name.
// The file's dimensions x and y span the grid. A halo is stored where the grid
// has room for it.
func (f *File) Tiles(stem string, g domain.Grid, halo int, boxes []domain.Box) map[string]*File {
	tiles := map[string]*File{}
	for rank, b := range boxes {
		s := domain.Box{I0: b.I0 - halo, I1: b.I1 + halo, J0: b.J0 - halo, J1: b.J1 + halo}.Intersect(g.Box())
		tiles[fmt.Sprintf("%s_%04d.nc", stem, rank)] = f.Slice("y", s.J0, s.J1).Slice("x", s.I0, s.I1).
			Set("DOMAIN_number_total", len(boxes)).Set("DOMAIN_number", rank).
			Set("DOMAIN_size_global", g.Nx, g.Ny).Set("DOMAIN_size_local", s.Nx(), s.Ny()).
			Set("DOMAIN_position_first", s.I0+1, s.J0+1).Set("DOMAIN_position_last", s.I1, s.J1).
			Set("DOMAIN_halo_size_start", b.I0-s.I0, b.J0-s.J0).Set("DOMAIN_halo_size_end", s.I1-b.I1, s.J1-b.J1)
	}
	return tiles
}
