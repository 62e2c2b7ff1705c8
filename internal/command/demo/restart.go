package demo

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// startRestart writes the initial state into the restart, so that no copy of it
// has to be kept.
func (o *output) startRestart(ctx context.Context) error {
	thickness := valuesOf(&o.state.Thickness)
	temperature := valuesOf(&o.state.Temperature)
	salinity := valuesOf(&o.state.Salinity)
	initial := []variable{
		variable2D("ssh_ini", valuesOf(&o.state.SSH)),
		variable3D("e3t_ini", thickness),
		variable3D("hc_loc_ini", func(c, k int) float64 { return thickness(c, k) * temperature(c, k) }),
		variable3D("sc_loc_ini", func(c, k int) float64 { return thickness(c, k) * salinity(c, k) }),
	}
	fileName := fmt.Sprintf("%s_%08d_restart", experiment, o.totalSteps())
	o.restart = o.newFile(fileName, slices.Concat(o.finalFields(), initial))
	for _, name := range slices.Sorted(maps.Keys(o.restartScalars(hsb.Inputs{}))) {
		o.restart.others = append(o.restart.others, netcdf.VarSpec{Name: name, Type: store.Float64})
	}
	return o.write(ctx, o.restart, 0, initial, nil)
}

// finishRestart writes the last state, and what has entered the ocean since the start.
func (o *output) finishRestart(ctx context.Context, inputs hsb.Inputs) error {
	return o.write(ctx, o.restart, 0, o.finalFields(), o.restartScalars(inputs))
}

func (o *output) finalFields() []variable {
	return []variable{
		variable2D("sshn", valuesOf(&o.state.SSH)),
		variable3D("e3t_n", valuesOf(&o.state.Thickness)),
		variable3D("tn", valuesOf(&o.state.Temperature)),
		variable3D("sn", valuesOf(&o.state.Salinity)),
	}
}

func (o *output) restartScalars(inputs hsb.Inputs) map[string][]float64 {
	steps := o.totalSteps()
	daysBefore := steps - 1 // The last step fell on the day after this many days.
	year := daysBefore/daysInYear + 1
	month := daysBefore%daysInYear/daysInMonth + 1
	day := daysBefore%daysInMonth + 1
	return map[string][]float64{
		"kt":     {float64(steps)}, // the last step
		"rdt":    {TimeStep},       // [s]
		"adatrj": {float64(steps)}, // the time since the start [days]
		"ndastp": {float64(year*10000 + month*100 + day)},
		"ntime":  {0}, // the time of day
		"frc_v":  {inputs.Volume.Hi},
		"frc_t":  {inputs.Heat.Hi},
		"frc_s":  {inputs.Salt.Hi},
	}
}
