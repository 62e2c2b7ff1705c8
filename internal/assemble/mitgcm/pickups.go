package mitgcm

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// Adams-Bashforth steps a tracer with (1 + c) times its tendency G, less c times that of the step before, where
// c = 0.5 + abEps. So over any steps, the tracer gains what its fluxes bring, and c dt (G at the end - G at the start).
// Each pickup has G. This file turns the difference between two of them into a term.

// deriveCarriedTendencies replaces each pickup's tendencies with the term of the time since the pickup before. It only
// drops them unless the cells are fixed and the scheme is of the second order, as that is all that has been tested.
func (g *grid) deriveCarriedTendencies(in *assemble.Input, jobs []*parameters, sets []*assemble.Dataset) error {
	var weight float64 // c dt [s]
	if len(jobs) > 0 && in.Setup.Linear.Value && !differ(jobs, (*parameters).carriedShare) {
		weight = jobs[0].carriedShare() * in.Setup.TimeStep.Value
	}
	for _, role := range []assemble.Role{carriedHeat, carriedSalt} {
		row := in.Names.Row(role)
		row.IfMissing = row.IfUncovered
		for _, name := range row.Names {
			lacksIt := func(d *assemble.Dataset) bool { return d.Vars[name] == nil }
			holders := slices.DeleteFunc(slices.Clone(sets), lacksIt)
			slices.SortStableFunc(holders, func(a, b *assemble.Dataset) int {
				return slices.Compare(a.Lists[stepList], b.Lists[stepList])
			})
			var before *field.Variable
			for _, d := range holders {
				now := d.Vars[name]
				delete(d.Vars, name)
				isWhole := d.Err == nil && now.Time != nil && now.Grid == g.Grid
				if weight == 0 || !isWhole || d.Vars[thirdOrderSign] != nil {
					continue
				}
				if before != nil && before.Time.Periods[0].End < now.Time.Periods[0].End {
					term, err := g.carriedBetween(before, now, weight)
					if err != nil {
						return err
					}
					d.Vars[name] = term
				}
				before = now
			}
		}
	}
	return nil
}

// carriedShare returns c, or 0 if the job has another scheme.
func (p *parameters) carriedShare() float64 {
	if !p.isOn("doAB_onGtGs", true) || p.stated["beta_ab"] != "" {
		return 0
	}
	return 0.5 + p.number("abEps", 0.01)
}

// thirdOrderSign is a tendency that only the pickups of the third-order scheme have.
const thirdOrderSign = "GuNm2"

// carriedBetween returns what the scheme adds to each column between two pickups, as a mean rate.
func (g *grid) carriedBetween(before, now *field.Variable, weight float64) (*field.Variable, error) {
	period := field.Period{Start: before.Time.Periods[0].End, End: now.Time.Periods[0].End}
	sources := []field.Field{g.wetShare.Field(0), before.Field(0), now.Field(0)}
	formula := func(r *field.Reader, _, _ int, box domain.Box, rates []float64) error {
		clear(rates)
		values := field.Buffer[float64](r, field.Scratch, len(sources)*len(rates))
		share, first, last := values, values[len(rates):], values[2*len(rates):]
		for k, thickness := range g.thicknesses {
			for n, f := range sources {
				if err := field.Read(r, f, box, k, k+1, values[n*len(rates):]); err != nil {
					return err
				}
			}
			for c := range rates {
				rates[c] += float64(share[c] * thickness * (last[c] - first[c]) * (weight / period.Seconds()))
			}
		}
		return nil
	}
	derivation := field.Derivation{Name: now.Name, Path: now.Path, Sources: sources, Formula: formula}
	term, err := derivation.Variable(g.Surface(), 1)
	if err == nil {
		term.Time = &field.TimeAxis{Calendar: now.Time.Calendar, Periods: []field.Period{period}}
		term.Operation = field.Average
	}
	return term, err
}
