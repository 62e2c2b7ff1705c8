package integrate

import (
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// checkPlausible looks at the totals of a state for units that were misread. The units of a series are found
// from a sample of its first file, so only this shows a later file that differs under the same label.
func (j *stateJob) checkPlausible(c Contents) error {
	m, volume := j.basin.mesh, c.Volume.Cells.Hi
	depth := volume / c.Area.Hi
	if thickness := j.state.Thickness.Cells; !m.Native && thickness.Present() && depth > ocean.DeepestSea {
		return thickness.Var.Errorf("in its units %q it makes the ocean %.6g m deep on average, which no sea is; "+
			"correct its units, or those of the area", thickness.Var.Units, depth)
	}
	salt := j.summer.run.Quantities.Named(ocean.Salt)
	salinity := j.state.Tracers.Of(salt)
	if !m.IsSalty || !salinity.Present() {
		return nil
	}
	if mean := c.Of(salt).Cells.Hi / volume; mean > 0 && mean < 0.05 || mean > 1000 {
		return salinity.Var.Errorf("it averages %.4g psu, unlike the first file of its series, so it is not in the "+
			"units that it was read in (g/kg or a mass fraction); give each file the right units attribute", mean)
	}
	return nil
}
