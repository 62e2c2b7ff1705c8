package nemo

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A State is the ocean of one record.
type State struct {
	// The fields are in m, degC and psu, whatever the units of the files. They are 0 in dry cells.
	// A tracer or a sea level that the series lacks is absent: its Data is nil. Where a missing
	// tracer is likely a mistake, [Open] refuses the files, and names the setting that does without it.
	hsb.State[float64]
	// Wet holds the cells that have values. They are those of [Mesh.Wet], unless the record is a
	// restart with a mask of its own, as where ice shelves move.
	Wet *domain.Mask
}

// ReadState reads one of the records that [Run.Series] lists.
//
// The thickness is the stored one. If the files have none, it is rebuilt from the sea level:
//
//	e3t = e3t_0 (1 + ssh / depth)
//
// It is e3t_0 under a linear free surface. It is also e3t_0 if it cannot be rebuilt, and the
// run then has a warning. Tracers that were stored times the thickness, as IOIPSL writes
// them, are divided by it.
//
// The record passes the checks of an audit, which takes a second reading of it. So a fill
// value in a wet cell is an error that names the file, the variable and the cell. A mesh
// that does not fit the values is an error too.
func (r *Run) ReadState(ctx context.Context, series string, record int) (*State, error) {
	s, stored, err := r.findState(series, record)
	if err != nil {
		return nil, err
	}
	const planes = 2 // the sea level and the area
	reader, err := r.newArrayReader(s.Mesh, 1+len(stored.Tracers.Present()), planes)
	if err != nil {
		return nil, err
	}
	defer reader.close()

	if err := r.checkState(ctx, s.Mesh, stored, integrate.Want{CheckMask: true}); err != nil {
		return nil, err
	}
	arrays, err := reader.readState(ctx, stored)
	if err != nil {
		return nil, err
	}
	if stored.Weighted {
		divideByThickness(arrays.tracers[0], arrays.thickness)
		divideByThickness(arrays.tracers[1], arrays.thickness)
	}
	state := hsb.State[float64]{
		Thickness: arrays.thickness, Temperature: arrays.tracers[0], Salinity: arrays.tracers[1], SSH: arrays.ssh,
	}
	return &State{State: state, Wet: arrays.wet}, nil
}

// divideByThickness takes the weight off a tracer, which may be absent. A cell with no thickness keeps its value.
func divideByThickness(tracer, thickness domain.Field[float64]) {
	for n := range tracer.Data {
		if thickness.Data[n] != 0 {
			tracer.Data[n] /= thickness.Data[n]
		}
	}
}

// ReadBudget reads what the model's own budget keeps in a restart: its initial state
// (*_ini) and the inputs since then (frc_*). Any sums that the model delayed are added.
// It is an error if the record has no budget.
//
// The result can be the Restart of an [hsb.Config], or give [hsb.Terms] its Initial. Its Area
// and Mask are the restart's own (surf_ini, tmask_ini), or else those of the mesh.
// A restart does not say when its budget began. Elapsed counts from the earliest step that
// the settings and the namelists allow, and the run gets a warning if they leave a doubt.
func (r *Run) ReadBudget(ctx context.Context, series string, record int) (*hsb.Restart, error) {
	s, stored, err := r.findState(series, record)
	if err != nil {
		return nil, err
	}
	budget := stored.Budget
	if budget == nil {
		return nil, fmt.Errorf("%s has no budget; give a restart of a run that had its budget on", stored.Path())
	}
	const cellFields, planes = 3, 4
	reader, err := r.newArrayReader(s.Mesh, cellFields, planes)
	if err != nil {
		return nil, err
	}
	defer reader.close()

	if err := r.checkState(ctx, s.Mesh, budget.Initial, integrate.Want{}); err != nil {
		return nil, err
	}
	arrays, err := reader.readState(ctx, budget.Initial)
	if err != nil {
		return nil, err
	}
	if budget.Assumed || budget.Earliest < budget.Latest {
		r.run.Warnings.Add("%s: nothing says when the budget in %s began, so it is taken to be step %d; "+
			"if it was turned on later, set the step (budget-start: N)", s.Name, stored.Path(), budget.Earliest)
	}
	return &hsb.Restart{
		Initial: hsb.Initial{
			Area: arrays.area, Thickness: arrays.thickness, Heat: arrays.tracers[0], Salt: arrays.tracers[1],
		},
		Mask:        arrays.wet,
		SSH:         arrays.ssh,
		SurfaceHeat: arrays.surfaceTracers[0],
		SurfaceSalt: arrays.surfaceTracers[1],
		Inputs:      inputsOf(budget, s.Quantities),
		Elapsed:     float64(stored.Step-budget.Earliest) * budget.StepSeconds,
	}, nil
}

func inputsOf(budget *ocean.Budget, quantities ocean.Quantities) hsb.Inputs {
	input := func(name string) ocean.BudgetInput { return budget.Inputs[quantities.Named(name).Index] }
	heat, salt := input(ocean.Heat), input(ocean.Salt)
	return hsb.Inputs{
		Volume: input(ocean.Volume).Amount, Heat: heat.Amount, Salt: salt.Amount,
		AdvectedHeat: heat.Advected, AdvectedSalt: salt.Advected,
	}
}

// checkState sums a state as an audit does, for the errors and the warnings that this gives.
func (r *Run) checkState(ctx context.Context, m *ocean.Mesh, state *ocean.State, want integrate.Want) error {
	processor, err := integrate.OpenDevice(string(hsb.Auto))
	if err != nil {
		return err
	}
	summer, err := integrate.New(r.run, processor, namelist.Settings{}, nil)
	if err != nil {
		return err
	}
	basin, err := summer.WholeBasin(m)
	if err != nil {
		return err
	}
	ignoreTotals := func(int, *integrate.Totals) error { return nil }
	return summer.States(ctx, basin, []*ocean.State{state}, want, ignoreTotals)
}
