package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

const namelistText = `&namrun
   cn_exp   = "%s"
   nn_it000 = 1
   nn_itend = %d
   nn_date0 = 010101
   nn_leapy = 30
/
&namdom
   rn_Dt     = %.1f
   ln_linssh = .false.
/
&namsbc
   ln_rnf = .false.
/
`

// logText has the phrase by which a reader knows that no snapshot is a step early.
const logText = `The built-in ocean of hsbdiag.
It writes each state after the step, as NEMO does with its Runge Kutta 3rd order scheme.
`

// writeSetup writes the namelist and the log, which describe the run.
func (o *output) writeSetup() error {
	namelist := fmt.Appendf(nil, namelistText, experiment, o.totalSteps(), TimeStep)
	if err := os.WriteFile(filepath.Join(o.dir, "namelist_cfg"), namelist, 0o666); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(o.dir, "ocean.output"), []byte(logText), 0o666)
}

// writeMesh writes mesh_mask.nc, which describes the grid.
func (o *output) writeMesh(ctx context.Context) error {
	b := o.ocean.flow.basin
	byColumn := func(name string, at func(c int) float64) variable {
		return variable2D(name, func(c, _ int) float64 { return at(c) })
	}
	mask := func(c, k int) float64 {
		if b.wet(c, k) {
			return 1
		}
		return 0
	}
	f := o.newFile("mesh_mask", []variable{
		byColumn("glamt", b.longitude),
		byColumn("gphit", b.latitude),
		byColumn("e1t", b.width),
		byColumn("e2t", b.length),
		variable3D("e3t_0", b.restThickness),
		{name: "tmask", kind: store.Int8, hasLevels: true, at: mask},
	})
	// The grid is cyclic in x, and has no fold.
	f.attrs = store.Attrs{"Iperio": integers(1), "Jperio": integers(0), "NFold": integers(0), "NFtype": store.Text("-")}
	return o.write(ctx, f, 0, f.fields, nil)
}
