package demo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// experiment starts the names of the files (cn_exp).
const experiment = "DEMO"

// An output is the files of a run. Their fields read from it when they are written.
type output struct {
	*Options
	scribe
	dir   string
	ocean *Ocean

	state      hsb.State[float64]
	season     float64     // summed over the steps since the last record
	transports *transports // likewise; nil if they are not written

	streams []*file
	restart *file // nil if it is not written
}

// startOutput writes what is known before the first step.
func startOutput(ctx context.Context, dir string, options *Options, ocean *Ocean) (*output, error) {
	o := &output{Options: options, dir: dir, ocean: ocean, state: ocean.Initial}
	if err := cmp.Or(o.writeSetup(), o.writeMesh(ctx)); err != nil {
		return nil, err
	}
	if o.Files == All {
		o.transports = newTransports(o.Size.Columns())
		if err := o.startRestart(ctx); err != nil {
			return nil, err
		}
	}
	return o, o.defineStreams()
}

func (o *output) newFile(name string, fields []variable) *file {
	return &file{path: filepath.Join(o.dir, name+".nc"), basin: o.ocean.flow.basin, box: o.Size.Box(), storage: o.Storage, depth: "nav_lev", fields: fields}
}

// cells reads a field of the output's present state.
func cells(f *domain.Field[float64]) func(c, k int) float64 {
	columns := f.Columns()
	return func(c, k int) float64 { return f.Data[k*columns+c] }
}

func flat(name string, at func(c, k int) float64) variable {
	return variable{name: name, kind: store.Float64, at: at}
}

func deep(name string, at func(c, k int) float64) variable {
	return variable{name: name, kind: store.Float64, deep: true, at: at}
}

func integers(values ...int) store.Attr {
	a := store.Numbers(store.Int32)
	for _, n := range values {
		a.Numbers = append(a.Numbers, float64(n))
	}
	return a
}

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

func (o *output) writeSetup() error {
	return cmp.Or(
		os.WriteFile(filepath.Join(o.dir, "namelist_cfg"), fmt.Appendf(nil, namelistText, experiment, o.Records*o.Steps, TimeStep), 0o666),
		os.WriteFile(filepath.Join(o.dir, "ocean.output"), []byte(logText), 0o666),
	)
}

func (o *output) writeMesh(ctx context.Context) error {
	b := o.ocean.flow.basin
	byColumn := func(name string, at func(c int) float64) variable {
		return flat(name, func(c, _ int) float64 { return at(c) })
	}
	f := o.newFile("mesh_mask", []variable{
		byColumn("glamt", b.longitude), byColumn("gphit", b.latitude), byColumn("e1t", b.width), byColumn("e2t", b.length),
		deep("e3t_0", b.rest),
		{name: "tmask", kind: store.Int8, deep: true, at: func(c, k int) float64 { return float64(min(max(b.bottom[c]-k, 0), 1)) }},
	})
	f.attrs = store.Attrs{"Iperio": integers(1), "Jperio": integers(0), "NFold": integers(0), "NFtype": store.Text("-")}
	return o.write(ctx, f, 0, f.fields, nil)
}
