package groups

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// referringAttrs are the attributes whose words are the names of variables, apart from those that end in a colon.
var referringAttrs = []string{
	"coordinates", "bounds", "edges", "climatology", "cell_measures", "formula_terms", "ancillary_variables",
	"grid_mapping",
}

// A merger gives variables and dimensions from several groups one set of names. Each keeps its own name if that is
// free, or is taken by a copy of it. Otherwise it gets a number after its name.
type merger struct {
	tree
	vars  []namedVariable
	names map[*variable]string
	axes  []namedAxis
}

type namedVariable struct {
	*variable
	name string
}

type namedAxis struct {
	axis
	name string
}

// merge returns the variables of the chosen groups, with all that they inherit and refer to.
func (c *choice) merge() (vars []*store.Var) {
	m := &merger{tree: c.tree, names: map[*variable]string{}}
	for _, v := range c.main.vars {
		m.nameOf(v)
	}
	for _, v := range c.main.vars {
		m.relabel(namedVariable{v, v.Name}) // What the main group refers to has the next claim to its name.
	}
	for _, g := range slices.Concat(c.main.lineage(), c.used) {
		for _, v := range g.vars {
			if slices.Contains(c.used, g) || !isWanted(v) {
				m.addIfFree(v)
			}
		}
	}
	for _, name := range c.Paths {
		if v := c.named[name]; v != nil && m.holder(name) == nil {
			m.vars = append(m.vars, namedVariable{v, name})
		}
	}
	for n := 0; n < len(m.vars); n++ { // The list grows by what its variables refer to.
		vars = append(vars, m.relabel(m.vars[n]))
	}
	return vars
}

// holder returns the variable that has a name, or nil.
func (m *merger) holder(name string) *variable {
	if at := slices.IndexFunc(m.vars, func(v namedVariable) bool { return v.name == name }); at >= 0 {
		return m.vars[at].variable
	}
	return nil
}

func (m *merger) addIfFree(v *variable) {
	if m.holder(v.Name) == nil {
		m.nameOf(v)
	}
}

// nameOf returns the name of a variable, which it adds if it is new.
func (m *merger) nameOf(v *variable) string {
	if name, known := m.names[v]; known {
		return name
	}
	name := v.Name
	switch holder := m.holder(name); {
	case len(v.Dims) == 1 && v.Dims[0].Name == v.Name:
		name = m.nameOfAxis(axis{v.Dims[0], v})
	case holder == nil:
		m.vars = append(m.vars, namedVariable{v, name})
	case !slices.Equal(m.dimsOf(holder), m.dimsOf(v)) || !m.sameValues(holder, v):
		name = m.numbered(name)
		m.vars = append(m.vars, namedVariable{v, name})
	}
	m.names[v] = name
	return name
}

// nameOfAxis returns the name of a dimension. It adds the coordinate under the same name.
func (m *merger) nameOfAxis(a axis) string {
	at := slices.IndexFunc(m.axes, func(other namedAxis) bool { return other.axis == a })
	if at >= 0 {
		return m.axes[at].name
	}
	name := a.Name
	at = slices.IndexFunc(m.axes, func(other namedAxis) bool {
		return other.Name == a.Name && m.sameAxis(other.axis, a)
	})
	if at >= 0 {
		name = m.axes[at].name
	} else if m.hasAxis(name) {
		name = m.numbered(name)
	}
	m.axes = append(m.axes, namedAxis{a, name})
	if a.coordinate != nil && m.holder(name) == nil {
		m.vars = append(m.vars, namedVariable{a.coordinate, name})
	}
	return name
}

func (m *merger) hasAxis(name string) bool {
	return slices.ContainsFunc(m.axes, func(a namedAxis) bool { return a.name == name })
}

// numbered returns a name that no variable or dimension has yet.
func (m *merger) numbered(name string) string {
	for n := 2; ; n++ {
		if candidate := fmt.Sprint(name, "_", n); m.holder(candidate) == nil && !m.hasAxis(candidate) {
			return candidate
		}
	}
}

// dimsOf returns the dimensions of a variable under their new names.
func (m *merger) dimsOf(v *variable) (dims []store.Dim) {
	for _, dim := range v.Dims {
		name := m.nameOfAxis(m.axisOf(v.group, dim))
		first := m.axes[slices.IndexFunc(m.axes, func(a namedAxis) bool { return a.name == name })]
		dims = append(dims, store.Dim{Name: name, Len: dim.Len, Unlimited: first.Unlimited})
	}
	return dims
}

// relabel returns a variable whose dimensions and attributes use the new names.
func (m *merger) relabel(v namedVariable) *store.Var {
	dims := m.dimsOf(v.variable)
	attrs := store.Attrs{}
	maps.Copy(attrs, v.attrs)
	for _, key := range referringAttrs {
		replaceWords(attrs, key, func(word string) string {
			if target := m.find(v.group, word); target != nil {
				return m.nameOf(target)
			}
			return word
		})
	}
	replaceWords(attrs, "cell_methods", func(word string) string {
		if d := slices.IndexFunc(v.Dims, func(dim store.Dim) bool { return dim.Name+":" == word }); d >= 0 {
			return dims[d].Name + ":"
		}
		return word
	})
	return v.Renamed(v.name, dims, attrs)
}

// replaceWords replaces each word of a text attribute.
func replaceWords(attrs store.Attrs, key string, replace func(string) string) {
	attr := attrs[key]
	words := strings.Fields(attr.Text)
	if len(words) == 0 {
		return
	}
	for n, word := range words {
		words[n] = replace(word)
	}
	attr.Text = strings.Join(words, " ")
	attrs[key] = attr
}
