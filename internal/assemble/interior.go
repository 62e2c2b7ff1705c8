package assemble

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// Open edges set the ocean in a rim of columns. Only the rest, which is the interior, obeys the model's equations.

// HasOpenEdges reports whether some process acts through the sides of the ocean, or the settings give a rim.
func (in *Input) HasOpenEdges() bool {
	isOpen := func(p Process) bool { return p.Lateral && in.Setup.Active[p.Name] != "" }
	return in.Settings.Rim != nil || slices.ContainsFunc(in.Model.Processes, isOpen)
}

// offerInterior lets a series with open edges find its interior, when it is first asked for that.
func offerInterior(in *Input, series *ocean.Series) {
	m := series.Mesh
	if !in.HasOpenEdges() || in.Settings.Rim == nil && in.Model.Rim == nil {
		return
	}
	series.FindInterior = func() (interior ocean.Region, how string, err error) {
		var rim *domain.Mask
		if width := in.Settings.Rim; width != nil {
			rim, how = rimInsideLand(m, *width), FromSettings
		} else {
			rim, how, err = in.Model.Rim(in, m)
		}
		if err != nil {
			return interior, "", err
		}
		columns := domain.MaskWhere(m.Grid.Surface(), func(i, j, _ int) bool {
			return m.Surface.Wet(i, j, 0) && !rim.Wet(i, j, 0)
		})
		if columns.Count() == 0 {
			in.Warn("the rim (%s) leaves no water to judge; give its true width in the settings (rim: N)", how)
		}
		return ocean.Region{Name: ocean.Interior, Columns: columns}, how, nil
	}
}

// RimAtEdges returns some number of columns along each edge of a grid that is not joined to another.
func RimAtEdges(m *ocean.Mesh, width int) *domain.Mask {
	t := m.Topology
	return domain.MaskWhere(m.Grid.Surface(), func(i, j, _ int) bool {
		return !t.CyclicX && (i < width || i >= m.Nx-width) ||
			!t.CyclicY && (j < width || j >= m.Ny-width && t.Fold == domain.NoFold)
	})
}

// rimInsideLand is RimAtEdges, but does not count the outermost columns if they are all land, as many models need.
func rimInsideLand(m *ocean.Mesh, width int) *domain.Mask {
	if m.Surface.Within(RimAtEdges(m, 1)).Count() == 0 {
		width++
	}
	return RimAtEdges(m, width)
}

// RimAlongCoast returns the columns within some width of the outside. That is the outermost columns of the grid,
// and the land that joins them. It holds any rim of that width, wherever the boundary runs.
func RimAlongCoast(m *ocean.Mesh, width int) *domain.Mask {
	outside := RimAtEdges(m, 1)
	var front [][2]int
	for c := range m.Columns() {
		if i, j := c%m.Nx, c/m.Nx; outside.Wet(i, j, 0) {
			front = append(front, [2]int{i, j})
		}
	}
	// spread adds the neighbours of some columns that pass a test, and returns those that are new.
	spread := func(columns [][2]int, passes func(i, j int) bool) (added [][2]int) {
		for _, at := range columns {
			for n := range 9 {
				i, j := at[0]+n%3-1, at[1]+n/3-1
				if m.Box().Contains(i, j) && !outside.Wet(i, j, 0) && passes(i, j) {
					outside.Set(i, j, 0, true)
					added = append(added, [2]int{i, j})
				}
			}
		}
		return added
	}
	for land := front; land != nil; {
		land = spread(land, func(i, j int) bool { return !m.Surface.Wet(i, j, 0) })
		front = append(front, land...)
	}
	for range width {
		front = spread(front, func(int, int) bool { return true })
	}
	return outside
}

// ReadLists returns all the values of some variables in a file that is no part of a series.
func (in *Input) ReadLists(path string, names ...string) (lists [][]float64, err error) {
	defer func() { err = team.Agree(in.Run.Comm, err, store.ErrCorrupt) }()
	file, _, err := in.headers.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	for _, name := range names {
		v := file.Var(name)
		if v == nil {
			return nil, fmt.Errorf("%s: variable %s is missing; restore the file, or move it away", path, name)
		}
		values, err := field.Values(v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		lists = append(lists, values)
	}
	return lists, nil
}
