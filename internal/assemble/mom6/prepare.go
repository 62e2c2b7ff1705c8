package mom6

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The kinds of stream that MOM6 writes unasked.
const (
	initialState = "MOM_IC"
	restarts     = "restart"
)

// prepare is [assemble.Model.Prepare].
func prepare(in *assemble.Input) error {
	if err := in.CheckTiles(); err != nil {
		return err
	}
	in.Run.ConservesMass = in.Setup.Active[nonBoussinesq] != ""
	learnExtent(in)
	fitNames(in)
	dateModelTimes(in)
	for _, d := range in.Sets {
		moveToFarFaces(in, d)
	}
	assemble.NameStreams(in.Sets, kindOf)
	return nil
}

// massUnits are the normal spellings of a mass for each square metre.
const massUnits = "kgm-2 kg/m2"

func isMass(v *field.Variable) bool {
	return slices.Contains(strings.Fields(massUnits), field.NormalUnits(v.Units))
}

// fitNames gives the table of names the run's density, and corrects for the faults of the diagnostics.
func fitNames(in *assemble.Input) {
	rho0 := in.Run.Constants.Rho0
	thickness := in.Names.Row(assemble.Thickness)
	thickness.Units = field.NewUnitTable("m", map[float64]string{1: "m meter meters", 1 / rho0: massUnits})
	if in.Run.ConservesMass && in.Names.Mapped(assemble.Thickness) == "" && thickness.Names != nil {
		thickness.Names = []string{massOfCells, "h", "thkcello"}
	}
	for _, row := range names {
		own := in.Names.Row(row.Role)
		if row.Place != ocean.Vertical && row.TermOf == ocean.Salt {
			own.Units = saltTransportUnits(rho0)
		}
		if strings.HasSuffix(string(row.Role), "-diffusion") && in.Setup.Active[neutralDiffusion] != "" {
			own.Factor = 2
		}
	}
	if in.Setup.Active[neutralDiffusion] != "" {
		in.Run.Choices.Add("diffusive transports", "doubled, since with neutral diffusion MOM6 averages each "+
			"with a field of zeros")
	}

	model := *in.Model
	model.Trends = slices.Clone(trends)
	for n, row := range trends {
		if row.Quantity == ocean.Volume {
			model.Trends[n].Units = thicknessTrendUnits(rho0)
		}
	}
	in.Model = &model
}

// datesInName matches the dates that FMS and workflows put round the name of a stream, as in 19000101.ocean_month or
// ocean_month__1900_01.
var datesInName = regexp.MustCompile(`^\d{4,}\.|[._]+\d{4,}([._-]\d+)*$`)

func kindOf(d *assemble.Dataset) string {
	switch {
	case d.Marks[isRestart] && strings.Contains(d.Name, ".res"):
		return restarts
	case d.Marks[isRestart] && strings.Contains(d.Name, initialState):
		return initialState
	}
	return cmp.Or(datesInName.ReplaceAllString(d.Name, ""), d.Name)
}

// moveToFarFaces drops the first face of each transport that has one more than there are cells. That is the west or
// south edge of the grid, which is a wall or else the last face again.
func moveToFarFaces(in *assemble.Input, d *assemble.Dataset) {
	for _, row := range names {
		for _, name := range in.Names.Of(row.Role) {
			v := d.Vars[name]
			if v == nil || row.Place == ocean.Vertical || d.Err != nil {
				continue
			}
			if row.Place == ocean.East && hasCells(in, v.Grid.Nx-1, v.Grid.Ny) {
				d.Vars[name] = v.OnFarFaces(field.X, v.Grid.Nx-1)
			} else if row.Place == ocean.North && hasCells(in, v.Grid.Nx, v.Grid.Ny-1) {
				d.Vars[name] = v.OnFarFaces(field.Y, v.Grid.Ny-1)
			}
		}
	}
}

// hasCells reports whether any of the run's temperatures has so many columns.
func hasCells(in *assemble.Input, nx, ny int) bool {
	return slices.ContainsFunc(in.Sets, func(d *assemble.Dataset) bool {
		v := in.Names.Find(d.Header, ocean.Temperature)
		return v != nil && v.Grid.Nx == nx && v.Grid.Ny == ny
	})
}
