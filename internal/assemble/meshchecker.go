package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A MeshChecker checks that variables lie on a mesh. It checks each variable once.
type MeshChecker struct {
	mesh     *ocean.Mesh
	haloHint string
	levels   *field.Variable // whose vertical axis the others must have, or nil
	checked  map[*field.Variable]bool
	covering []domain.Box // the last tiles that were found to cover the ocean
}

// NewMeshChecker returns a checker for a mesh.
func NewMeshChecker(in *Input, m *ocean.Mesh) *MeshChecker {
	return &MeshChecker{mesh: m, haloHint: in.Model.Advice.HaloHint, checked: map[*field.Variable]bool{}}
}

// Check returns an error if any of the fields that are present has another size than the mesh,
// or leaves out some of its water.
func (c *MeshChecker) Check(fields ...field.Field) error {
	for _, candidate := range fields {
		v := candidate.Var
		if v == nil || c.checked[v] {
			continue
		}
		c.checked[v] = true
		if !v.FitTo(c.mesh.Grid) {
			return c.misfitError(v)
		}
		if err := c.checkLevels(v); err != nil {
			return err
		}
		if err := c.checkCover(v); err != nil {
			return err
		}
	}
	return nil
}

// CheckColumns is Check for a field whose levels are not those of the mesh.
func (c *MeshChecker) CheckColumns(f field.Field) error {
	v := f.Var
	if c.checked[v] {
		return nil
	}
	c.checked[v] = true
	if !v.FitTo(domain.Grid{Nx: c.mesh.Nx, Ny: c.mesh.Ny, Nz: v.Grid.Nz}) {
		return c.misfitError(v)
	}
	return c.checkCover(v)
}

func (c *MeshChecker) checkLevels(v *field.Variable) error {
	if c.levels == nil {
		return nil
	}
	if how := v.LevelsDiffer(c.levels); how != "" {
		return v.Errorf("it is not on the levels of %s in %s, as %s; name only the files that belong together",
			c.levels.Name, c.levels.Path, how)
	}
	return nil
}

func (c *MeshChecker) misfitError(v *field.Variable) error {
	size := v.Grid.String()
	if !v.HasLevels() {
		size = fmt.Sprintf("%dx%d", v.Grid.Nx, v.Grid.Ny)
	}
	return v.Errorf("its size, %s, does not fit the %v of the mesh %s%s; "+
		"give this run's mesh with --mesh, or leave the series out with --from",
		size, c.mesh.Grid, c.mesh.Name, c.hintFor(v))
}

// hintFor returns a remark on a variable that differs from the mesh by a halo, or "".
func (c *MeshChecker) hintFor(v *field.Variable) string {
	if difference := c.mesh.Nx - v.Grid.Nx; difference == 2 || difference == -2 {
		return inBrackets(c.haloHint)
	}
	return ""
}

// checkCover makes sure that the files of the ranks leave out nothing but land.
func (c *MeshChecker) checkCover(v *field.Variable) error {
	owns := func(tile field.Tile, box domain.Box) bool { return tile.Owned == box }
	if !v.Tiled || slices.EqualFunc(v.Tiles, c.covering, owns) {
		return nil
	}
	m := c.mesh
	uncovered := slices.Clone(m.Surface.Packed(0))
	c.covering = nil
	for _, tile := range v.Tiles {
		box := tile.Owned
		c.covering = append(c.covering, box)
		for j := box.J0; j < box.J1; j++ {
			clear(uncovered[m.Index(box.I0, j, 0):][:box.Nx()])
		}
	}
	if c := slices.IndexFunc(uncovered, func(wet uint8) bool { return wet != 0 }); c >= 0 {
		return v.Errorf("no file holds the wet column i=%d, j=%d, so the file of a rank is missing or the mesh %s "+
			"is not this run's; restore the file, or give the mesh with --mesh", c%m.Nx+1, c/m.Nx+1, m.Name)
	}
	// Files that each hold whole rows leave nothing out, not even land.
	wholeRows := !slices.ContainsFunc(v.Tiles, func(tile field.Tile) bool { return tile.Owned.Nx() != m.Nx })
	if v.ExtentUnknown && wholeRows && v.Grid.Ny < m.Ny {
		return v.Errorf("no file holds the rows from j=%d, so the file of the last rank is missing; restore it",
			v.Grid.Ny+1)
	}
	return nil
}
