package groups

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Use says what a variable is to the caller.
type Use struct {
	Wanted bool   // whether it is a field that may be read. Coordinates are not.
	Main   bool   // whether it is one of the fields that the others serve
	Role   string // its key in the settings, if it has one
}

// Rules say what the caller looks for.
type Rules struct {
	UseOf func(v *store.Var, attrs store.Attrs) Use
	// Paths are the variables that the settings name by their paths from the root. The result has them under those
	// names too. The first that is a main field decides the main group.
	Paths []string
	// GridIdentity lists the attributes in which groups that belong together do not differ. RunIdentity lists more,
	// in which only a group of fixed fields may differ.
	GridIdentity, RunIdentity []string
}

// A choice is the fields of a file that are used together.
type choice struct {
	tree
	Rules
	file  string
	named map[string]*variable // by their paths as the settings give them
	main  *group
	used  []*group // with the main group first
}

// Flatten returns a view of a dataset that has no groups. It is the dataset itself if no group has anything of use.
func Flatten(d *store.Dataset, rules Rules) (*store.Dataset, error) {
	isInRoot := func(name string) bool { return path.Dir(name) == "/" }
	if len(d.Groups) == 0 && !slices.ContainsFunc(rules.Paths, isInRoot) {
		return d, nil
	}
	t, err := newTree(d, rules.UseOf)
	if err != nil {
		return nil, err
	}
	c := &choice{tree: t, Rules: rules, file: d.Path, named: map[string]*variable{}}
	for _, name := range rules.Paths {
		if v := t.find(t[0], name); v != nil {
			c.named[name] = v
		}
	}
	c.main = c.findMainGroup()
	if c.main == nil {
		return d, nil
	}
	if err := c.chooseGroups(); err != nil {
		return nil, err
	}
	return d.View(c.main.inheritedAttrs(), c.merge()), nil
}

func isMain(v *variable) bool   { return v.use.Main }
func isWanted(v *variable) bool { return v.use.Wanted }

func (g *group) has(is func(*variable) bool) bool { return slices.ContainsFunc(g.vars, is) }

// groupsWith returns the groups that have a variable of some kind.
func (t tree) groupsWith(is func(*variable) bool) []*group {
	return slices.DeleteFunc(slices.Clone(t), func(g *group) bool { return !g.has(is) })
}

// findMainGroup returns nil if nothing shows which group is the main one.
func (c *choice) findMainGroup() *group {
	if len(c.groupsWith(isMain)) == 0 {
		// All the fields are then of the same rank.
		for _, g := range c.tree {
			for _, v := range g.vars {
				v.use.Main = v.use.Wanted
			}
		}
	}
	for _, name := range c.Paths {
		if v := c.named[name]; v != nil && isMain(v) {
			return v.group
		}
	}
	if found := c.groupsWith(isMain); len(found) > 0 {
		// A group sees those above it, so the deepest sees most.
		return slices.MaxFunc(found, func(a, b *group) int { return len(a.lineage()) - len(b.lineage()) })
	}
	if found := c.groupsWith(func(v *variable) bool { return len(v.Dims) >= 2 }); len(found) == 1 {
		return found[0]
	}
	return nil
}

// isNamed reports whether the settings name a variable by its path.
func (c *choice) isNamed(v *variable) bool {
	return slices.ContainsFunc(c.Paths, func(name string) bool { return c.named[name] == v })
}

// chooseGroups finds the groups whose fields are used with those of the main group.
func (c *choice) chooseGroups() error {
	isChosen := func(g *group) bool { return g.has(func(v *variable) bool { return isMain(v) && c.isNamed(v) }) }
	candidates := slices.DeleteFunc(c.groupsWith(isWanted), func(g *group) bool { return g == c.main })
	for _, g := range candidates {
		ours, theirs := c.repeatedField(c.main, g, isMain)
		why := c.misfit(g, isWanted)
		g.rival = ours != nil || why != "" && g.has(isMain)
		switch {
		case !g.rival || isChosen(c.main) && !isChosen(g):
		case ours != nil:
			return c.repeatError(ours, theirs)
		default:
			return c.misfitError(g, why)
		}
	}

	c.used = []*group{c.main}
	for _, g := range candidates {
		if repeated, _ := c.repeatedField(c.main, g, isWanted); g.rival || repeated != nil && !g.has(isMain) {
			continue
		}
		if c.misfit(g, isWanted) != "" || !c.belongsToMain(g) {
			continue
		}
		for _, other := range c.used {
			if ours, theirs := c.repeatedField(other, g, isWanted); ours != nil {
				return c.repeatError(ours, theirs)
			}
		}
		c.used = append(c.used, g)
	}
	for _, name := range c.Paths {
		if v := c.named[name]; v != nil {
			if why := c.misfit(v.group, func(other *variable) bool { return other == v }); why != "" {
				return c.misfitError(v.group, why)
			}
		}
	}
	return nil
}

// belongsToMain reports whether a group cannot be part of a rival. It then lies above the main group, or shares with it
// a branch of the tree that has no rival. A group of fixed fields may also have such a branch to itself.
func (c *choice) belongsToMain(g *group) bool {
	lineage := g.lineage()
	fork := slices.IndexFunc(lineage, func(above *group) bool { return above.contains(c.main) })
	if fork == 0 {
		return true
	}
	branch := lineage[fork]
	if c.isFixed(g) {
		branch = lineage[fork-1]
	}
	return !slices.ContainsFunc(c.tree, func(other *group) bool { return other.rival && branch.contains(other) })
}

// isFixed reports whether a group has no field with dates or with several records. A mesh is such a group.
func (t tree) isFixed(g *group) bool {
	return !g.has(func(v *variable) bool {
		return isWanted(v) && slices.ContainsFunc(v.Dims, func(dim store.Dim) bool {
			a := t.axisOf(g, dim)
			return a.isTime() && dim.Len > 1 || a.coordinate != nil && a.coordinate.isTime()
		})
	})
}

// repeatedField returns two variables of some kind that are the same field, one from each group, or nils. A copy of a
// fixed field, such as the area, does not count. Nor does a field for which the settings name the one to use.
func (c *choice) repeatedField(a, b *group, is func(*variable) bool) (ours, theirs *variable) {
	for _, v := range a.vars {
		for _, w := range b.vars {
			if !is(v) || !is(w) {
				continue
			}
			if isMain(v) && isMain(w) && v.use.Role != "" && v.use.Role == w.use.Role && len(v.Dims) > 2 {
				return v, w
			}
			isSettled := !isMain(v) && (c.isNamed(v) || c.isNamed(w))
			if v.Name == w.Name && !isSettled && !isCopy(v, w) {
				return v, w
			}
		}
	}
	return nil, nil
}

// misfit says why some fields of a group cannot be used with those of the main group, or returns "". They may differ
// in time, but not in space or in what they are from.
func (c *choice) misfit(g *group, is func(*variable) bool) string {
	if g == c.main {
		return ""
	}
	ours, theirs := c.main.inheritedAttrs(), g.inheritedAttrs()
	identity := c.GridIdentity
	if !c.isFixed(g) {
		identity = slices.Concat(identity, c.RunIdentity)
	}
	for _, name := range identity {
		if a, b := ours.Text(name), theirs.Text(name); a != b && a != "" && b != "" {
			return fmt.Sprintf("their %s (%s and %s)", name, a, b)
		}
	}
	for _, v := range c.main.vars {
		for _, w := range g.vars {
			if !isMain(v) || !is(w) {
				continue
			}
			if name := c.differingCoordinate(v, w); name != "" {
				return "their coordinate " + name
			}
		}
	}
	return ""
}

// differingCoordinate returns the name of a coordinate in space that two variables both have, with different values.
func (t tree) differingCoordinate(v, w *variable) string {
	for _, dim := range v.Dims {
		at := slices.IndexFunc(w.Dims, func(other store.Dim) bool { return other.Name == dim.Name })
		if at < 0 {
			continue
		}
		if a := t.axisOf(v.group, dim); !a.isTime() && !t.sameAxis(a, t.axisOf(w.group, w.Dims[at])) {
			return dim.Name
		}
	}
	for _, ours := range strings.Fields(v.attrs.Text("coordinates")) {
		for _, theirs := range strings.Fields(w.attrs.Text("coordinates")) {
			a, b := t.find(v.group, ours), t.find(w.group, theirs)
			if a != nil && b != nil && a.Name == b.Name && !a.isTime() && !t.sameValues(a, b) {
				return a.Name
			}
		}
	}
	return ""
}

// repeatError names all the groups that hold the same field as two variables do.
func (c *choice) repeatError(v, w *variable) error {
	const mostNames = 8
	var names []string
	for _, g := range c.groupsWith(func(other *variable) bool { return other.Name == v.Name || other.Name == w.Name }) {
		names = append(names, g.String())
	}
	if len(names) > mostNames {
		names = append(names[:mostNames], fmt.Sprintf("%d more", len(names)-mostNames))
	}
	last := len(names) - 1
	return fmt.Errorf("%s: the groups %s and %s each hold the %s, and are not read together; %s",
		c.file, strings.Join(names[:last], ", "), names[last], cmp.Or(v.use.Role, "variable "+v.Name), c.remedy(v))
}

func (c *choice) misfitError(g *group, why string) error {
	v := c.main.vars[slices.IndexFunc(c.main.vars, isMain)]
	return fmt.Errorf("%s: the groups %s and %s differ in %s, and are not read together; %s",
		c.file, c.main, g, why, c.remedy(v))
}

// remedy says how to read only the group of a variable.
func (c *choice) remedy(v *variable) string {
	extract := fmt.Sprintf("ncks -G : -g %s %s one.nc", v.group, path.Base(c.file))
	if v.group.parent == nil {
		extract = fmt.Sprintf("ncks -v '^/[^/]*$' %s one.nc", path.Base(c.file))
	}
	if v.use.Role == "" {
		return fmt.Sprintf("extract one group (%s)", extract)
	}
	return fmt.Sprintf("choose one group in the settings (variables: {%s: %s}), or extract it (%s)",
		v.use.Role, v.path(), extract)
}
