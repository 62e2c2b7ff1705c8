package groups

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A tree is the groups of a file, with the root first and each group before those in it.
type tree []*group

type group struct {
	path   string // "" for the root
	parent *group // nil for the root
	attrs  store.Attrs
	vars   []*variable
	// rival says that the group is an alternative to the main one.
	rival bool
}

type variable struct {
	*store.Var
	group *group
	attrs store.Attrs
	use   Use
}

func newTree(d *store.Dataset, useOf func(*store.Var, store.Attrs) Use) (t tree, err error) {
	for _, stored := range slices.Concat([]*store.Group{{Vars: d.Vars, Attrs: d.Attrs}}, d.Groups) {
		g := &group{path: stored.Path, attrs: stored.Attrs, parent: t.group(path.Dir("/" + stored.Path))}
		for _, v := range stored.Vars {
			attrs, err := v.Attrs()
			if err != nil {
				return nil, err
			}
			g.vars = append(g.vars, &variable{Var: v, group: g, attrs: attrs, use: useOf(v, attrs)})
		}
		t = append(t, g)
	}
	return t, nil
}

// group returns the group at an absolute path, or nil.
func (t tree) group(absolute string) *group {
	for _, g := range t {
		if g.String() == absolute {
			return g
		}
	}
	return nil
}

// String returns the absolute path of the group.
func (g *group) String() string { return "/" + g.path }

func (v *variable) path() string { return path.Join(v.group.String(), v.Name) }

// variable returns the group's own variable of that name. It returns nil if there is none, or no group.
func (g *group) variable(name string) *variable {
	if g != nil {
		if at := slices.IndexFunc(g.vars, func(v *variable) bool { return v.Name == name }); at >= 0 {
			return g.vars[at]
		}
	}
	return nil
}

// lineage returns the group and those above it, with the root last.
func (g *group) lineage() (groups []*group) {
	for ; g != nil; g = g.parent {
		groups = append(groups, g)
	}
	return groups
}

// contains reports whether another group is this one or lies below it.
func (g *group) contains(other *group) bool { return slices.Contains(other.lineage(), g) }

// inheritedAttrs returns the attributes of the group, and those above it that it does not replace.
func (g *group) inheritedAttrs() store.Attrs {
	attrs := store.Attrs{}
	for _, above := range slices.Backward(g.lineage()) {
		maps.Copy(attrs, above.attrs)
	}
	return attrs
}

// find returns the variable that a name in an attribute stands for, or nil. A path may be absolute or relative. A plain
// name is looked for in the group, and then in each one above it.
func (t tree) find(from *group, name string) *variable {
	if strings.Contains(name, "/") {
		if !path.IsAbs(name) {
			name = path.Join(from.String(), name)
		}
		return t.group(path.Dir(name)).variable(path.Base(name))
	}
	for _, g := range from.lineage() {
		if v := g.variable(name); v != nil {
			return v
		}
	}
	return nil
}

// An axis is a dimension with the coordinate that a variable sees for it.
type axis struct {
	store.Dim
	coordinate *variable // may be nil
}

// axisOf finds the coordinate of a dimension. It looks in a group and those above it, and then in all other groups,
// level by level. Only those below the group that defines the dimension can have it.
func (t tree) axisOf(from *group, dim store.Dim) axis {
	others := slices.DeleteFunc(slices.Clone(t), func(g *group) bool { return g.rival })
	slices.SortStableFunc(others, func(a, b *group) int { return len(a.lineage()) - len(b.lineage()) })
	for _, g := range slices.Concat(from.lineage(), others) {
		if v := g.variable(dim.Name); v != nil && slices.Equal(v.Dims, []store.Dim{dim}) {
			return axis{dim, v}
		}
	}
	return axis{Dim: dim}
}

func (a axis) isTime() bool {
	return a.coordinate != nil && a.coordinate.isTime() || a.Unlimited || strings.HasPrefix(a.Name, "time")
}

func (v *variable) isTime() bool { return strings.Contains(v.attrs.Text("units"), " since ") }

// sameAxis reports whether two axes of one name can stand for each other. Writers often repeat an axis in each group.
func (t tree) sameAxis(a, b axis) bool {
	switch {
	case a.Len != b.Len:
		return false
	case a.coordinate != nil && b.coordinate != nil:
		return t.sameValues(a.coordinate, b.coordinate)
	default:
		return a.Dim == b.Dim || !a.isTime()
	}
}

// sameValues reports whether one variable is a copy of another, with its bounds.
func (t tree) sameValues(a, b *variable) bool {
	aBounds, bBounds := t.find(a.group, a.attrs.Text("bounds")), t.find(b.group, b.attrs.Text("bounds"))
	return isCopy(a, b) && (aBounds == nil || bBounds == nil || isCopy(aBounds, bBounds))
}

// isCopy reports whether two variables hold the same numbers in the same units. Large ones are taken to differ.
func isCopy(a, b *variable) bool {
	const mostValues = 1 << 24
	if a == b {
		return true
	}
	if !slices.Equal(a.Shape(), b.Shape()) || store.Product(a.Shape()...) > mostValues {
		return false
	}
	sameBits := func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }
	for _, name := range []string{"units", "calendar", "scale_factor", "add_offset"} {
		x, y := a.attrs[name], b.attrs[name]
		if x.Text != y.Text || !slices.EqualFunc(x.Numbers, y.Numbers, sameBits) {
			return false
		}
	}
	aValues, aErr := a.Floats()
	bValues, bErr := b.Floats()
	return aErr == nil && bErr == nil && slices.EqualFunc(aValues, bValues, sameBits)
}
