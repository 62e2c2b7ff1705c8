package netcdf

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
)

// This file reads the header of a NetCDF-4 file, without libnetcdf. Such a file is an HDF5 file with conventions. A
// variable is a dataset. A dimension is a dataset too, which is marked as a "scale", and which may also be a variable.

const (
	// otherNamePrefix starts the stored name of a variable that shares its name with a dimension.
	otherNamePrefix = "_nc4_non_coord_"
	// onlyDimension starts the NAME attribute of a dimension that is not a variable.
	onlyDimension = "This is a netCDF dimension but not a netCDF variable."
	// userDefined stands for every type that a file defines itself.
	userDefined store.Type = 32
)

// hiddenAttrs are the attributes that only carry the conventions.
var hiddenAttrs = []string{
	"CLASS", "DIMENSION_LIST", "NAME", "REFERENCE_LIST",
	"_Netcdf4Coordinates", "_Netcdf4Dimid", "_nc3_strict", "_NCProperties",
}

// A netcdf4Driver is the [store.Driver] of a NetCDF-4 file. It holds the whole header.
type netcdf4Driver struct {
	source
	vars []*netcdf4Var // by their indexes
}

// A netcdf4Var is a variable as HDF5 stores it.
type netcdf4Var struct {
	member
	group  *netcdf4Group
	public *store.Var
	dims   []*netcdf4Dim
}

type netcdf4Dim struct {
	store.Dim
	id int
}

type netcdf4Group struct {
	store.Group
	parent *netcdf4Group // nil for the root
	dims   []*netcdf4Dim
}

// A netcdf4Reader collects the groups, the dimensions and the variables of a file.
type netcdf4Reader struct {
	links  linkFollower
	groups []*netcdf4Group
	vars   []*netcdf4Var
	seen   map[objectID]bool // the groups
	scales map[objectID]*netcdf4Dim
	nextID int // for a dimension that gives none

	hasOwnTypes bool // whether the file defines types, such as enumerations
}

// openNetCDF4 reads and checks the whole header of a file that is not classic.
func openNetCDF4(s source, f *os.File) (*store.Dataset, error) {
	// Any other error shows a file system that has no locks, on which the file can still be read.
	if err := lockToRead(f); errors.Is(err, errBeingWritten) {
		return nil, err
	}
	defer unlock(f)
	r := &netcdf4Reader{seen: map[objectID]bool{}, scales: map[objectID]*netcdf4Dim{}}
	defer r.links.close()
	root, err := r.links.openRoot(s.file.Path(), f, s.file.Size())
	if err != nil {
		return nil, err
	}
	if err := r.readGroup(root, &netcdf4Group{}); err != nil {
		return nil, err
	}
	for _, v := range r.vars {
		if err := r.findDims(v); err != nil {
			return nil, fmt.Errorf("variable %s: %w", v.path, err)
		}
	}
	// Only now is the length of each unlimited dimension known.
	for _, v := range r.vars {
		for _, dim := range v.dims {
			v.public.Dims = append(v.public.Dims, dim.Dim)
		}
	}
	d := &netcdf4Driver{source: s, vars: r.vars}
	dataset := store.NewDataset(s.path, s.file, r.groups[0].Attrs, r.groups[0].Vars, d)
	for _, g := range r.groups[1:] {
		dataset.AddGroup(&g.Group)
	}
	return dataset, nil
}

// readGroup reads the datasets of a group, and then the groups in it. A group that several links lead to is read once.
func (r *netcdf4Reader) readGroup(m member, g *netcdf4Group) error {
	if r.seen[m.id()] {
		return nil
	}
	r.seen[m.id()] = true
	g.Path, g.Attrs = m.path, convertAttrs(m.Object)
	r.groups = append(r.groups, g)

	var inner []member
	for _, link := range m.Links {
		child, err := r.links.follow(m, link)
		switch {
		case err != nil:
			return err
		case child.IsGroup:
			inner = append(inner, child)
		case child.Dataset != nil:
			r.addDataset(child, g)
		default:
			r.hasOwnTypes = true
		}
	}
	for _, child := range inner {
		if err := r.readGroup(child, &netcdf4Group{parent: g}); err != nil {
			return err
		}
	}
	return nil
}

// addDataset adds a dimension, a variable or both. Like libnetcdf, it passes over a type that neither
// NetCDF nor the file defines.
func (r *netcdf4Reader) addDataset(m member, g *netcdf4Group) {
	name := path.Base(m.path)
	v := &netcdf4Var{member: m, group: g, dims: make([]*netcdf4Dim, len(m.Dataset.Shape))}
	if textOf(m.Attr("CLASS")) == "DIMENSION_SCALE" && len(v.dims) > 0 {
		dim := r.addDim(g, name, m.Dataset.Space, 0)
		if id := m.Attr("_Netcdf4Dimid").Numbers; len(id) == 1 {
			dim.id = int(id[0])
			r.nextID = max(r.nextID-1, dim.id+1)
		}
		r.scales[m.id()] = dim
		v.dims[0] = dim
		if strings.HasPrefix(textOf(m.Attr("NAME")), onlyDimension) {
			return
		}
	}
	valueType := convertType(m.Dataset.Type)
	if valueType == userDefined && !r.hasOwnTypes || m.Dataset.Empty {
		return
	}
	v.public = &store.Var{Name: cmp.Or(strings.TrimPrefix(name, otherNamePrefix), name), Type: valueType}
	g.Vars = append(g.Vars, v.public)
	r.vars = append(r.vars, v)
}

// addDim makes a dimension from dimension n of a dataset. An unlimited one is as long as its longest variable.
func (r *netcdf4Reader) addDim(g *netcdf4Group, name string, space hdf5.Space, n int) *netcdf4Dim {
	dim := &netcdf4Dim{Dim: store.Dim{Name: name, Len: space.Shape[n], Group: g.Path}, id: r.nextID}
	if isUnlimited(space, n) {
		dim.Unlimited, dim.Len = true, 0
	}
	r.nextID++
	g.dims = append(g.dims, dim)
	return dim
}

func isUnlimited(space hdf5.Space, n int) bool {
	return space.MaxShape[n] == hdf5.Unlimited || space.Shape[n] == 0
}

// findDims finds the dimensions of a variable. It may list them by their ids, by their addresses, or not at all.
func (r *netcdf4Reader) findDims(v *netcdf4Var) error {
	ids, addresses := v.Attr("_Netcdf4Coordinates").Numbers, v.Attr("DIMENSION_LIST").References
	for n := range v.dims {
		if v.dims[n] == nil && len(ids) == len(v.dims) && !v.external {
			v.dims[n] = v.group.dimWithID(int(ids[n]))
		}
		if v.dims[n] == nil && len(addresses) == len(v.dims) && len(addresses[n]) > 0 {
			v.dims[n] = r.scales[objectID{v.file, addresses[n][len(addresses[n])-1]}]
			if v.dims[n] == nil && !v.external {
				return store.Corruptf("its dimension %d is not in the file", n+1)
			}
		}
		if v.dims[n] == nil {
			v.dims[n] = r.unnamedDim(v, n)
		}
		if dim := v.dims[n]; dim.Unlimited {
			dim.Len = max(dim.Len, v.Dataset.Shape[n])
		}
	}
	return nil
}

// dimWithID looks for a dimension in a group and in those above it.
func (g *netcdf4Group) dimWithID(id int) *netcdf4Dim {
	for ; g != nil; g = g.parent {
		if at := slices.IndexFunc(g.dims, func(dim *netcdf4Dim) bool { return dim.id == id }); at >= 0 {
			return g.dims[at]
		}
	}
	return nil
}

// unnamedDim stands in for dimension n of a dataset that names none. As in libnetcdf, that is the group's first
// dimension of the same length that the variable does not have yet, or else a new one.
func (r *netcdf4Reader) unnamedDim(v *netcdf4Var, n int) *netcdf4Dim {
	space := v.Dataset.Space
	for _, dim := range v.group.dims {
		if dim.Len == space.Shape[n] && dim.Unlimited == isUnlimited(space, n) && !slices.Contains(v.dims, dim) {
			return dim
		}
	}
	return r.addDim(v.group, fmt.Sprint("phony_dim_", r.nextID), space, n)
}

// convertType returns the type of NetCDF that holds the values of an HDF5 type.
func convertType(t hdf5.Type) store.Type {
	var fitting []store.Type
	switch t.Class {
	case hdf5.Signed:
		fitting = []store.Type{store.Int8, store.Int16, store.Int32, store.Int64}
	case hdf5.Unsigned:
		fitting = []store.Type{store.Uint8, store.Uint16, store.Uint32, store.Uint64}
	case hdf5.Float:
		fitting = []store.Type{store.Float32, store.Float64}
	case hdf5.FixedString, hdf5.String:
		if t.Size > 1 {
			return store.String
		}
		return store.Char
	default:
		return userDefined
	}
	return fitting[slices.IndexFunc(fitting, func(candidate store.Type) bool { return candidate.Size() >= t.Size })]
}

func convertAttrs(o *hdf5.Object) store.Attrs {
	attrs := make(store.Attrs, len(o.Attrs))
	for _, a := range o.Attrs {
		attr := store.Attr{Type: convertType(a.Type), Text: textOf(a), Numbers: a.Numbers}
		switch {
		case slices.Contains(hiddenAttrs, a.Name):
			continue
		case a.Space.Empty || slices.Contains(a.Space.Shape, 0):
			attr = store.Attr{}
		case a.Type.Class == hdf5.FixedString && len(a.Space.Shape) == 0:
			attr.Type = store.Char
		case a.Type.Class == hdf5.FixedString:
			attr.Type = store.String
		}
		attrs[a.Name] = attr
	}
	return attrs
}

// textOf returns the strings of an attribute, joined by spaces.
func textOf(a hdf5.Attr) string { return strings.TrimSpace(strings.Join(a.Strings, " ")) }

// Attrs implements [store.Driver].
func (d *netcdf4Driver) Attrs(v *store.Var) (store.Attrs, error) {
	return convertAttrs(d.vars[v.Index()].Object), nil
}

// Close implements [store.Driver].
func (d *netcdf4Driver) Close() error {
	d.release()
	return nil
}
