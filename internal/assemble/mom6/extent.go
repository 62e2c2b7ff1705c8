package mom6

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file tells the whole ocean from a part that a tool has cut out of it.

// The parameters that give the size of the grid.
const columnsInRow, rowsInGrid, layersInColumn = "NIGLOBAL", "NJGLOBAL", "NK"

// learnExtent takes the largest size that any file has, unless the parameters give a larger one.
func learnExtent(in *assemble.Input) {
	widen := func(name string, size int, v *field.Variable) {
		if size > in.Setup.Switches[name].Value {
			in.Setup.Switches[name] = assemble.Fact[int]{Value: size, Source: v.Path}
		}
	}
	for _, d := range slices.Concat(in.NamedMesh, in.Sets) {
		for _, role := range []assemble.Role{assemble.Area, ocean.Temperature} {
			v := in.Names.Find(d.Header, role)
			if v == nil || !d.Marks[hasOwnAxes] {
				continue
			}
			widen(columnsInRow, v.Grid.Nx, v)
			widen(rowsInGrid, v.Grid.Ny, v)
			if isOnLayers(v) {
				widen(layersInColumn, v.Grid.Nz, v)
			}
		}
	}
}

// wholeGrid is empty while the files are still being found.
func wholeGrid(in *assemble.Input) domain.Grid {
	if in.Setup == nil {
		return domain.Grid{}
	}
	sizes := in.Setup.Switches
	return domain.Grid{Nx: sizes[columnsInRow].Value, Ny: sizes[rowsInGrid].Value, Nz: sizes[layersInColumn].Value}
}

// isPart reports whether a variable lacks some of the run's columns, or some of its layers.
func isPart(in *assemble.Input, v *field.Variable) bool {
	whole := wholeGrid(in)
	return v.Grid.Nx < whole.Nx || v.Grid.Ny < whole.Ny || isOnLayers(v) && v.Grid.Nz < whole.Nz
}

func gapOfPart(in *assemble.Input, v *field.Variable) ocean.Gap {
	why := fmt.Sprintf("%s is %v, and so only a part of the run's %v", v.Name, v.Grid, wholeGrid(in))
	return assemble.GapOfPart(why)
}
