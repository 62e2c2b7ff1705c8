package assemble

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Where the cells of an archive are fixed, only its totals show how much water the ocean gains.

// The names that CMIP gives to the mass and the volume of the whole ocean.
const (
	oceanMass   = "masso"
	oceanVolume = "volo"
)

// oceanTotals has the mass first, since warming changes the volume of a model that is not Boussinesq.
var oceanTotals = []string{oceanMass, oceanVolume}

// attachTotalWater gives each state the water of the whole ocean, if the files have it for all of them.
func (t thicknessFinder) attachTotalWater() error {
	for _, name := range oceanTotals {
		totals, err := t.totalsOf(name)
		if err != nil {
			return err
		}
		if totals == nil {
			continue
		}
		for n, state := range t.Series.States {
			state.Water = &totals[n]
		}
		t.Series.Choices.Add("water", "%s, since the cells are fixed", name)
		if t.Series.Mesh.AreaIsDerived {
			t.TermGaps.Add(t.Series.Quantities.Named(ocean.Volume), ocean.Gap{
				Term: string(Area), Why: name + " is of the model's own ocean, but the cell areas are derived",
				Remedy: "use the files on the model's own grid, with " + t.In.Model.Advice.Areas,
			})
		}
		if name == oceanVolume {
			t.TermGaps.Add(t.Series.Quantities.Named(ocean.Volume), ocean.Gap{
				Term: oceanMass, Why: "volo also grows with warming, unless the model is Boussinesq",
				Remedy: "add the file that has masso, which warming does not change",
			})
		}
		return nil
	}
	return nil
}

// totalsOf returns the value of a variable for each state, or nil if the series' simulation lacks any.
func (t thicknessFinder) totalsOf(name string) (totals []ocean.TotalWater, err error) {
	byPeriod := map[field.Period]ocean.TotalWater{}
	for _, d := range t.In.Sets {
		total, id := d.Totals[name], d.Identity
		id.Grid = "" // A total is on no grid, and has the label gm.
		if total == nil || id.Conflict(t.Stream.Identity) != "" || total.Time.Calendar != t.Series.Calendar {
			continue
		}
		toVolume, err := t.toVolume(total)
		if err != nil {
			return nil, err
		}
		found := total.Precision
		isWider := func(x float64) bool { return !field.FitsFloat32(x) }
		found.Single = !slices.ContainsFunc(total.Values, isWider) // It may have been float32 before.
		for n, x := range total.Values {
			water := ocean.TotalWater{Name: name, Volume: x * toVolume, Error: found.Spacing(x) * toVolume}
			period := total.Time.Periods[n]
			if earlier, isThere := byPeriod[period]; isThere && math.Abs(earlier.Volume-water.Volume) > water.Error {
				return nil, fmt.Errorf("%s: variable %s differs from that of another file for %s; "+
					"move the stale file away", total.Path, name, t.Series.Date(period.Middle()))
			}
			if isFill := !(x > 0 && x < 1e30) || float32(x) == 1e20; !isFill {
				byPeriod[period] = water
			}
		}
	}
	for _, state := range t.Series.States {
		water, isThere := byPeriod[state.Period]
		if !isThere {
			if len(byPeriod) > 0 {
				t.In.Warn("%s: %s is not used, as it has no value for %s; add the file that has that time",
					t.Series.Name, name, t.Series.Date(state.Period.Middle()))
			}
			return nil, nil
		}
		totals = append(totals, water)
	}
	return totals, nil
}

// toVolume returns the factor that turns a total into cubic metres.
func (t thicknessFinder) toVolume(total *field.Total) (float64, error) {
	factor, known := field.VolumeUnits.Factor(total.Units)
	if total.Name == oceanMass {
		factor, known = 1/t.In.Run.Constants.Rho0, field.NormalUnits(total.Units) == "kg"
	}
	if !known {
		return 0, fmt.Errorf("%s: variable %s: its units %q are not known; correct them, or leave the file out",
			total.Path, total.Name, total.Units)
	}
	return factor, nil
}
