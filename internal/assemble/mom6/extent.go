package mom6

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file tells the whole ocean from a part that a tool has cut out of it.

// grid returns the size that the parameters give the ocean.
func (p *parameters) grid() domain.Grid {
	size := func(name string) int { return int(min(p.number(name, 0), field.MaxColumns)) }
	return domain.Grid{Nx: size("NIGLOBAL"), Ny: size("NJGLOBAL"), Nz: size("NK")}
}

// learnExtent takes the largest size that any file has, unless the parameters give a larger one.
func learnExtent(in *assemble.Input) {
	whole := &in.Setup.Grid
	for _, d := range slices.Concat(in.NamedMesh, in.Sets) {
		for _, role := range []assemble.Role{assemble.Area, ocean.Temperature} {
			v := in.Names.Find(d.Header, role)
			if v == nil || !d.Marks[hasOwnAxes] {
				continue
			}
			whole.Nx, whole.Ny = max(whole.Nx, v.Grid.Nx), max(whole.Ny, v.Grid.Ny)
			if isOnLayers(v) {
				whole.Nz = max(whole.Nz, v.Grid.Nz)
			}
		}
	}
}

// isPart reports whether a variable lacks some of the run's columns, or some of its layers.
func isPart(in *assemble.Input, v *field.Variable) bool {
	whole := in.Setup.Grid
	return v.Grid.Nx < whole.Nx || v.Grid.Ny < whole.Ny || isOnLayers(v) && v.Grid.Nz < whole.Nz
}
