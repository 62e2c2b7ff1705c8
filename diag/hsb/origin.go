package hsb

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Restart is what NEMO's own budget keeps in a restart, on this rank's
// subdomain. A budget that starts from it gives NEMO's drifts.
type Restart struct {
	Initial              // Its Area may be absent, as it is in NEMO 3.6.
	Mask    *domain.Mask // the initial mask (tmask_ini), or nil if that is the present mask

	SSH domain.Field[float64] // the initial sea level (ssh_ini) [m]
	// These two are needed only with a linear free surface.
	SurfaceHeat domain.Field[float64] // the initial sea level times temperature (ssh_hc_loc_ini) [degC m]
	SurfaceSalt domain.Field[float64] // the initial sea level times salinity (ssh_sc_loc_ini) [psu m]

	Inputs  Inputs  // the inputs so far (frc_*), summed over all ranks
	Elapsed float64 // since the initial state [s]
}

// An origin is what a budget starts from. It is needed until the first sum is done.
type origin struct {
	kind           originKind
	past           checkpoint // A restart fills in only the Inputs and Elapsed of this.
	stateMayDiffer bool

	// restartContents is this rank's part of the contents of a restart's initial state.
	restartContents [kernel.NumContentTerms]mpp.Exact
}

type originKind int

const (
	fromPresentState originKind = iota
	fromCheckpoint
	fromRestart
)

// newOrigin reads any checkpoint or restart in a configuration. The ledger gives the settings that they must fit.
func newOrigin(c Config, l *Ledger, interior *domain.Mask, processor kernel.Processor) (*origin, error) {
	o := &origin{stateMayDiffer: c.StateMayDiffer}
	var err error
	switch {
	case c.Checkpoint != nil && c.Restart != nil:
		err = errors.New("hsb: a budget can resume from a checkpoint or from NEMO's restart, but not from both")
	case c.Checkpoint != nil:
		o.kind = fromCheckpoint
		o.past, err = readCheckpoint(c.Checkpoint, l)
	case c.Restart != nil && l.NoSeaLevel:
		err = errors.New("hsb: NEMO's budget needs the sea level, but SSH is missing")
	case c.Restart != nil:
		o.kind = fromRestart
		err = o.sumRestart(c, interior, processor)
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// sumRestart checks a restart, and sums this rank's part of its initial state.
func (o *origin) sumRestart(c Config, interior *domain.Mask, processor kernel.Processor) error {
	r := *c.Restart
	o.past.Inputs = r.Inputs
	o.past.Elapsed = r.Elapsed
	if !o.past.finite() {
		return errors.New("hsb: the restart's inputs (frc_*) must be finite, and its elapsed time not negative")
	}
	if !c.LinearSurface && (r.SurfaceHeat.Data != nil || r.Inputs.AdvectedHeat.Hi != 0) {
		return errors.New("hsb: the restart is of a linear free surface (it has ssh_hc_loc_ini or frc_wn_t), " +
			"but the budget is not")
	}
	if r.Area.Data == nil {
		r.Area = c.Area
	}
	wet, err := wetInterior(r.Area, cmp.Or(r.Mask, c.Mask), interior, c.Mask.Grid())
	if err != nil {
		return err
	}
	inputs := r.listInputs(c.LinearSurface)
	if err := checkShapes(&inputs, c.Mask.Grid()); err != nil {
		return err
	}
	totals, err := processor.SumWeighted(r.Area, wet, &inputs, c.threads())
	if err != nil {
		return publicError(err)
	}
	copy(o.restartContents[:], totals[:])
	return nil
}

// listInputs returns the arrays of the initial state as the kernel takes them.
func (r *Restart) listInputs(linearSurface bool) kernel.Inputs[float64] {
	surface := func(name string, field domain.Field[float64], term kernel.Term) kernel.Input[float64] {
		return kernel.Input[float64]{Name: name, Field: field, Term: term, Required: true}
	}
	inputs := kernel.Inputs[float64]{
		kernel.InThickness:   {Name: "e3t_ini", Field: r.Thickness, Is3D: true, Required: true},
		kernel.InTemperature: {Name: "hc_loc_ini", Field: r.Heat, Is3D: true, Required: true},
		kernel.InSalinity:    {Name: "sc_loc_ini", Field: r.Salt, Is3D: true, Required: true},
		kernel.InSSH:         surface("ssh_ini", r.SSH, kernel.TermSurfaceVolume),
	}
	if linearSurface {
		inputs[kernel.InSSH+1] = surface("ssh_hc_loc_ini", r.SurfaceHeat, kernel.TermSurfaceHeat)
		inputs[kernel.InSSH+2] = surface("ssh_sc_loc_ini", r.SurfaceSalt, kernel.TermSurfaceSalt)
	}
	return inputs
}

// initialContents returns the contents that the budget began with.
// It takes the contents of the present state, and those of any restart's initial state.
func (o *origin) initialContents(now, restart Contents) (Contents, error) {
	switch o.kind {
	case fromRestart:
		if restart.Volume.Hi == 0 {
			return Contents{}, errors.New("hsb: the restart's initial state (e3t_ini) holds no water; " +
				"read it from a run that had its budget on")
		}
		return restart, nil
	case fromCheckpoint:
		return o.past.Initial, o.checkSameState(now)
	}
	return now, nil
}

// checkSameState returns an error if the present state must be that of the checkpoint, and is not.
func (o *origin) checkSameState(now Contents) error {
	if o.stateMayDiffer {
		return nil
	}
	// The last bits of the staged form depend on the layout, so a few roundings are allowed.
	differs := func(excess mpp.DoubleDouble, content float64) bool {
		return math.Abs(excess.Hi) > 0x1p-51*(math.Abs(content)+now.Volume.Hi)
	}
	excess := now.Sub(o.past.Now)
	volumeDiffers := differs(excess.Volume, 0) || differs(excess.SurfaceVolume, 0)
	tracersDiffer := differs(excess.Heat, now.Heat.Hi) || differs(excess.Salt, now.Salt.Hi)
	if !volumeDiffers && !tracersDiffer {
		return nil
	}
	joules := o.past.Joules(excess.Heat)
	kilograms := o.past.Kilograms(excess.Salt)
	cubicMetres := cmp.Or(excess.Volume.Hi, excess.SurfaceVolume.Hi)
	return fmt.Errorf("%w: it was saved with another state, as this one holds %.3g J, %.3g kg of salt and %.3g m3 "+
		"more; %s", ErrCheckpoint, joules, kilograms, cubicMetres, otherStateRemedy)
}

const otherStateRemedy = "give the checkpoint of this restart, or let the state differ " +
	"(StateMayDiffer; from C, state_may_differ) and count that as drift"

// addToHash mixes into a hash all of the origin that the ranks must agree on.
func (o *origin) addToHash(hash uint64) uint64 {
	in := o.past.Inputs
	hash = hashOf(hash, float64(o.kind), oneIf(o.stateMayDiffer), o.past.Elapsed, o.past.Initial.Heat.Hi)
	return hashOf(hash, in.Volume.Hi, in.Heat.Hi, in.Salt.Hi, in.AdvectedHeat.Hi, in.AdvectedSalt.Hi)
}
