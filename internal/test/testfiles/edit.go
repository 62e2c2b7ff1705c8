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

// Add adds or replaces a float64 variable, and returns it. If there is a single value, it fills the variable.
func (f *File) Add(name string, dims []store.Dim, values ...float64) *Var {
	v := &Var{Name: name, Type: store.Float64, Dims: slices.Clone(dims), Attrs: store.Attrs{}}
	v.Values = slices.Clone(values)
	if len(values) == 1 {
		v.Values = slices.Repeat(values, size(dims))
	}
	f.Vars = slices.DeleteFunc(f.Vars, func(old *Var) bool { return old.Name == name })
	f.Vars = append(f.Vars, v)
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
	unwanted := func(v *Var) bool { return len(v.Dims) >= 3 && !slices.Contains(names, v.Name) }
	f.Vars = slices.DeleteFunc(f.Vars, unwanted)
	return f
}

// Rename renames variables and dimensions. It takes pairs of an old name and a new name.
func (f *File) Rename(pairs ...string) *File {
	for pair := range slices.Chunk(pairs, 2) {
		oldName, newName := pair[0], pair[1]
		found := false
		rename := func(name *string) {
			if *name == oldName {
				*name = newName
				found = true
			}
		}
		for _, v := range f.Vars {
			rename(&v.Name)
			for d := range v.Dims {
				rename(&v.Dims[d].Name)
			}
		}
		if !found {
			panic("testfiles: nothing is called " + oldName)
		}
	}
	return f
}

// Set gives the file an attribute. The value is one string, or some ints or float64s.
func (f *File) Set(name string, value ...any) *File {
	f.Attrs[name] = newAttr(value)
	return f
}

// Set gives the variable an attribute. The value is one string, or some ints or float64s.
func (v *Var) Set(name string, value ...any) *Var {
	v.Attrs[name] = newAttr(value)
	return v
}

// newAttr stores ints as Int32, and float64s as Float64. The last number decides the type of a mixed list.
func newAttr(values []any) (attr store.Attr) {
	for _, value := range values {
		switch x := value.(type) {
		case string:
			return store.Text(x)
		case int:
			attr = store.Numbers(store.Int32, append(attr.Numbers, float64(x))...)
		default:
			attr = store.Numbers(store.Float64, append(attr.Numbers, x.(float64))...)
		}
	}
	return attr
}

// At points to a value. The indices start at 0, and are in the order of the dimensions.
func (v *Var) At(index ...int) *float64 {
	at := 0
	for d, dim := range v.Dims {
		at = at*dim.Len + index[d]
	}
	return &v.Values[at]
}

// Map replaces each value x with f(x).
func (v *Var) Map(f func(x float64) float64) *Var {
	for n, x := range v.Values {
		v.Values[n] = f(x)
	}
	return v
}

// Retype changes the type, rounding the values to it.
func (v *Var) Retype(t store.Type) *Var {
	v.Type = t
	switch t {
	case store.Float64:
		return v
	case store.Float32:
		return v.Map(func(x float64) float64 { return float64(float32(x)) })
	}
	return v.Map(math.Round)
}

// size returns the number of values that the dimensions span.
func size(dims []store.Dim) int {
	count := 1
	for _, dim := range dims {
		count *= dim.Len
	}
	return count
}

// Take returns a copy with the given indices of a dimension, in the given order.
func (f *File) Take(dim string, indices ...int) *File {
	taken := f.Copy()
	for _, v := range taken.Vars {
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
		v.Dims[d].Len = len(indices)
		v.Values = values
	}
	return taken
}

// Slice returns a copy with the indices of a dimension from first up to end.
func (f *File) Slice(dim string, first, end int) *File {
	var indices []int
	for n := first; n < end; n++ {
		indices = append(indices, n)
	}
	return f.Take(dim, indices...)
}

// Transpose puts the dimensions of each variable in the given order. The dimensions that are not named come last.
func (f *File) Transpose(order ...string) *File {
	for _, v := range f.Vars {
		v.transpose(order)
	}
	return f
}

func (v *Var) transpose(order []string) {
	place := func(dim store.Dim) int {
		if at := slices.Index(order, dim.Name); at >= 0 {
			return at
		}
		return len(order)
	}
	old := *v
	v.Dims = slices.Clone(old.Dims)
	slices.SortStableFunc(v.Dims, func(a, b store.Dim) int { return place(a) - place(b) })
	v.Values = make([]float64, len(old.Values))
	oldIndex := make([]int, len(v.Dims))
	for n := range v.Values {
		rest := n
		for _, dim := range slices.Backward(v.Dims) {
			oldIndex[slices.Index(old.Dims, dim)] = rest % dim.Len
			rest /= dim.Len
		}
		v.Values[n] = *old.At(oldIndex...)
	}
}

// Tiles returns a copy for each rank, by file name, with NEMO's DOMAIN_* attributes. The file's dimensions x and y
// must span the grid. Each tile stores its box and, where the grid has room for it, a halo.
func (f *File) Tiles(stem string, g domain.Grid, halo int, boxes []domain.Box) map[string]*File {
	tiles := map[string]*File{}
	for rank, own := range boxes {
		withHalo := domain.Box{I0: own.I0 - halo, I1: own.I1 + halo, J0: own.J0 - halo, J1: own.J1 + halo}
		stored := withHalo.Intersect(g.Box())
		tile := f.Slice("y", stored.J0, stored.J1).Slice("x", stored.I0, stored.I1)
		tile.Set("DOMAIN_number_total", len(boxes))
		tile.Set("DOMAIN_number", rank)
		tile.Set("DOMAIN_size_global", g.Nx, g.Ny)
		tile.Set("DOMAIN_size_local", stored.Nx(), stored.Ny())
		tile.Set("DOMAIN_position_first", stored.I0+1, stored.J0+1)
		tile.Set("DOMAIN_position_last", stored.I1, stored.J1)
		tile.Set("DOMAIN_halo_size_start", own.I0-stored.I0, own.J0-stored.J0)
		tile.Set("DOMAIN_halo_size_end", stored.I1-own.I1, stored.J1-own.J1)
		tiles[fmt.Sprintf("%s_%04d.nc", stem, rank)] = tile
	}
	return tiles
}
