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
	s := &o.state
	h, t, salt := cells(&s.Thickness), cells(&s.Temperature), cells(&s.Salinity)
	initial := []variable{
		flat("ssh_ini", cells(&s.SSH)), deep("e3t_ini", h),
		deep("hc_loc_ini", func(c, k int) float64 { return h(c, k) * t(c, k) }),
		deep("sc_loc_ini", func(c, k int) float64 { return h(c, k) * salt(c, k) }),
	}
	o.restart = o.newFile(fmt.Sprintf("%s_%08d_restart", experiment, o.Records*o.Steps), slices.Concat(o.finalFields(), initial))
	for _, name := range slices.Sorted(maps.Keys(o.restartScalars(hsb.Inputs{}))) {
		o.restart.others = append(o.restart.others, netcdf.VarSpec{Name: name, Type: store.Float64})
	}
	return o.write(ctx, o.restart, 0, initial, nil)
}

func (o *output) finishRestart(ctx context.Context, in hsb.Inputs) error {
	return o.write(ctx, o.restart, 0, o.finalFields(), o.restartScalars(in))
}

func (o *output) finalFields() []variable {
	s := &o.state
	return []variable{flat("sshn", cells(&s.SSH)), deep("e3t_n", cells(&s.Thickness)), deep("tn", cells(&s.Temperature)), deep("sn", cells(&s.Salinity))}
}

func (o *output) restartScalars(in hsb.Inputs) map[string][]float64 {
	steps := o.Records * o.Steps
	day := steps - 1 // in which the last step fell, from 0
	date := (day/daysInYear+1)*10000 + (day%daysInYear/daysInMonth+1)*100 + day%daysInMonth + 1
	return map[string][]float64{
		"kt": {float64(steps)}, "rdt": {TimeStep}, "adatrj": {float64(steps)}, "ndastp": {float64(date)}, "ntime": {0},
		"frc_v": {in.Volume.Hi}, "frc_t": {in.Heat.Hi}, "frc_s": {in.Salt.Hi},
	}
}
