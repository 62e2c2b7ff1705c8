package hsb

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Restart is what NEMO's own budget keeps in a restart, on this rank's
// subdomain. A budget that starts from it gives NEMO's drifts.
type Restart struct {
	Initial              // its Area may be absent, as in NEMO 3.6
	Mask    *domain.Mask // tmask_ini; nil if it is the present mask

	SSH domain.Field[float64] // ssh_ini [m]
	// With a linear free surface.
	SurfaceHeat domain.Field[float64] // ssh_hc_loc_ini [degC m]
	SurfaceSalt domain.Field[float64] // ssh_sc_loc_ini [psu m]

	Inputs  Inputs  // frc_*, over all ranks
	Elapsed float64 // since the initial state [s]
}

// An origin is the past of a budget that is about to start.
type origin struct {
	checkpoint // all of it, or only the inputs and the time
	kind       originKind
	mayDiffer  bool
	local      [terms.NumContents]mpp.Exact // this rank's part of a restart's initial state
}

type originKind int

const (
	afresh originKind = iota
	fromCheckpoint
	fromRestart
)

func newOrigin(c Config, l *Ledger, interior *domain.Mask, isa kernel.ISA) (*origin, error) {
	o := &origin{mayDiffer: c.StateMayDiffer}
	switch {
	case c.Checkpoint != nil && c.Restart != nil:
		return nil, errors.New("hsb: a budget can resume from a checkpoint or from NEMO's restart, but not from both")
	case c.Checkpoint != nil:
		o.kind = fromCheckpoint
		return o, o.read(c.Checkpoint, l)
	case c.Restart != nil && l.NoSeaLevel:
		return nil, errors.New("hsb: NEMO's budget needs the sea level, but SSH is missing")
	case c.Restart != nil:
		o.kind = fromRestart
		return o, o.sumRestart(c, interior, isa)
	}
	return o, nil
}

func (o *origin) sumRestart(c Config, interior *domain.Mask, isa kernel.ISA) error {
	r, g := *c.Restart, c.Mask.Grid()
	if o.Inputs, o.Elapsed = r.Inputs, r.Elapsed; !o.finite() {
		return errors.New("hsb: the restart's inputs (frc_*) must be finite, and its elapsed time not negative")
	}
	if r.Area.Data == nil {
		r.Area = c.Area
	}
	in := [terms.NumInputs]terms.Input[float64]{
		terms.InThickness:   {Name: "e3t_ini", Field: r.Thickness, Deep: true, Required: true},
		terms.InTemperature: {Name: "hc_loc_ini", Field: r.Heat, Deep: true, Required: true},
		terms.InSalinity:    {Name: "sc_loc_ini", Field: r.Salt, Deep: true, Required: true},
		terms.InSSH:         {Name: "ssh_ini", Field: r.SSH, Term: terms.SurfaceVolume, Required: true},
	}
	if c.LinearSurface {
		in[terms.InSSH+1] = terms.Input[float64]{Name: "ssh_hc_loc_ini", Field: r.SurfaceHeat, Term: terms.SurfaceHeat, Required: true}
		in[terms.InSSH+2] = terms.Input[float64]{Name: "ssh_sc_loc_ini", Field: r.SurfaceSalt, Term: terms.SurfaceSalt, Required: true}
	} else if r.SurfaceHeat.Data != nil || r.Inputs.AdvectedHeat.Hi != 0 {
		return errors.New("hsb: the restart is of a linear free surface (it has ssh_hc_loc_ini or frc_wn_t), but the budget is not")
	}
	wet, err := wetInterior(r.Area, cmp.Or(r.Mask, c.Mask), interior, g)
	if err = cmp.Or(err, checkShapes(&in, g)); err != nil {
		return err
	}
	f := newFused[float64](isa, max(c.Threads, 1), false)
	f.weighted = true
	if err := cmp.Or(f.Remask(r.Area, wet), f.Submit(&in)); err != nil {
		return err
	}
	local, err := f.Collect()
	copy(o.local[:], local[:])
	return err
}

// initial returns the contents that the budget began with, given those of the
// present state and of any restart's initial one.
func (o *origin) initial(now, restart Contents) (Contents, error) {
	switch o.kind {
	case afresh:
		return now, nil
	case fromRestart:
		if restart.Volume.Hi == 0 {
			return restart, errors.New("hsb: the restart's initial state (e3t_ini) holds no water; read it from a run that had its budget on")
		}
		return restart, nil
	}
	// The staged form's last bits depend on the layout.
	d, v := now.Sub(o.Now), now.Volume.Hi
	apart := func(d, size float64) bool { return math.Abs(d) > 0x1p-51*(math.Abs(size)+v) }
	if !o.mayDiffer && (apart(d.Volume.Hi, 0) || apart(d.SurfaceVolume.Hi, 0) || apart(d.Heat.Hi, now.Heat.Hi) || apart(d.Salt.Hi, now.Salt.Hi)) {
		return now, fmt.Errorf("%w: it was saved with another state, as this one holds %.3g J, %.3g kg of salt and %.3g m3 more; "+
			"give the checkpoint of this restart, or let the state differ (StateMayDiffer; from C, state_may_differ) and count that as drift",
			ErrCheckpoint, o.Joules(d.Heat), o.Kilograms(d.Salt), cmp.Or(d.Volume.Hi, d.SurfaceVolume.Hi))
	}
	return o.Initial, nil
}

func (o *origin) hash(h uint64) uint64 {
	in := o.Inputs
	return hashOf(h, float64(o.kind), asNumber(o.mayDiffer), o.Elapsed, o.Initial.Heat.Hi, in.Volume.Hi, in.Heat.Hi, in.Salt.Hi, in.AdvectedHeat.Hi, in.AdvectedSalt.Hi)
}
