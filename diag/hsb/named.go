package hsb

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// These are the quantities that every budget has. A [NamedInput] adds to one of them, or to a further tracer.
const (
	Heat   = "heat"
	Salt   = "salt"
	Volume = "volume"
)

// A NamedInput is a 2-D field that adds to one quantity. It is positive into the ocean, and has these units:
//
//	Quantity   as a flux     as a transport
//	Heat       W m-2         W
//	Salt       g m-2 s-1     g s-1
//	Volume     kg m-2 s-1    kg s-1
//	a tracer   tracer m s-1  tracer m3 s-1
type NamedInput struct {
	Name     string
	Quantity string
	// IsTransport is set if the field has all that enters each column, as through the faces of an open boundary.
	// Otherwise it is a flux, for each square metre.
	IsTransport bool
}

// An InputTotal is what a named input has brought since the start.
type InputTotal struct {
	NamedInput
	Total mpp.DoubleDouble // in the units of [Inputs], or in those of the tracer times m3
}

// A TracerLedger is the budget of a further tracer. Its amounts are in the units of the tracer times m3.
// With a linear free surface, they count the layer above z = 0.
type TracerLedger struct {
	Name    string
	Now     mpp.DoubleDouble
	Change  mpp.DoubleDouble // since the start
	Input   mpp.DoubleDouble // since the start
	Elapsed float64          // since the start [s]

	initial mpp.DoubleDouble
}

// Unexplained returns the change that the inputs do not account for.
func (t TracerLedger) Unexplained() float64 { return difference(t.Change, t.Input).Hi }

// Tracers returns the budget of each of [Config.Tracers]. One that a checkpoint lacks starts when the budget resumes.
func (b *Budget[F]) Tracers() []TracerLedger { return slices.Clone(b.named.tracers) }

// InputTotals returns the total of each of [Config.Inputs]. The ledger of its quantity holds it too.
func (b *Budget[F]) InputTotals() []InputTotal { return slices.Clone(b.named.inputs) }

// fluxTerms holds the kernel's term for the inputs of each of the ocean's own quantities.
var fluxTerms = map[string]kernel.Term{Heat: kernel.TermHeatFlux, Salt: kernel.TermSaltFlux, Volume: kernel.TermWaterIn}

func checkNames(tracers []string, inputs []NamedInput) error {
	quantities := append([]string{Heat, Salt, Volume}, tracers...)
	names := slices.Clone(quantities)
	for _, in := range inputs {
		if !slices.Contains(quantities, in.Quantity) {
			return fmt.Errorf("the input %s adds to %q; choose from %q", in.Name, in.Quantity, quantities)
		}
		names = append(names, in.Name)
	}
	for n, name := range names {
		if name == "" || slices.Contains(names[:n], name) {
			return fmt.Errorf("the name %q is empty or taken; give each tracer and input a name of its own", name)
		}
	}
	return nil
}

// namedSums follows the further tracers and the named inputs.
type namedSums struct {
	tracers []TracerLedger
	inputs  []InputTotal
	local   []mpp.Exact // This rank's sums in the present step: one for each tracer, and then one for each input.
}

func newNamedSums(c *Config) namedSums {
	s := namedSums{local: make([]mpp.Exact, len(c.Tracers)+len(c.Inputs))}
	for _, name := range c.Tracers {
		s.tracers = append(s.tracers, TracerLedger{Name: name})
	}
	for _, in := range c.Inputs {
		s.inputs = append(s.inputs, InputTotal{NamedInput: in})
	}
	return s
}

func (s *namedSums) ofInputs() []mpp.Exact { return s.local[len(s.tracers):] }

// sumNamed makes this rank's sums of the tracers and the inputs.
func (b *Budget[F]) sumNamed(state *State[F], forcing *Forcing[F]) error {
	tracers := b.named.tracers
	if len(state.Tracers) != len(tracers) {
		return fmt.Errorf("hsb: the state has %d further tracers, but the budget has %d",
			len(state.Tracers), len(tracers))
	}
	for first := 0; first < len(tracers); first += 2 { // The kernel takes two at a time.
		second := min(first+1, len(tracers)-1)
		pair := *state
		pair.Temperature, pair.Salinity = state.Tracers[first], state.Tracers[second]
		b.inputs = listInputs(&pair, &Forcing[F]{}, b.ledger.LinearSurface)
		b.inputs[kernel.InTemperature].Name = tracers[first].Name
		b.inputs[kernel.InSalinity].Name = tracers[second].Name
		totals, err := b.sumInputs(b.summer)
		if err != nil {
			return err
		}
		totals[kernel.TermHeat].Merge(&totals[kernel.TermSurfaceHeat])
		totals[kernel.TermSalt].Merge(&totals[kernel.TermSurfaceSalt])
		b.named.local[first], b.named.local[second] = totals[kernel.TermHeat], totals[kernel.TermSalt]
	}
	return b.sumNamedInputs(forcing)
}

func (b *Budget[F]) sumNamedInputs(forcing *Forcing[F]) error {
	local := b.named.ofInputs()
	if count := len(forcing.Inputs); count != 0 && count != len(local) {
		return fmt.Errorf("hsb: the forcing has %d named inputs, but the budget has %d", count, len(local))
	}
	clear(local)
	for n, field := range forcing.Inputs {
		if field.Data == nil {
			continue
		}
		const place, term = kernel.InSSH + 1, kernel.TermWaterIn // Any place and term of a flux would do.
		in, summer := &b.named.inputs[n], b.summer
		if in.IsTransport {
			summer = b.transportSummer
		}
		b.inputs[place] = kernel.Input[F]{Name: in.Name, Field: field, Term: term}
		totals, err := b.sumInputs(summer)
		if err != nil {
			return err
		}
		local[n] = totals[term]
	}
	return nil
}

// addInputsTo adds the inputs of heat, salt and volume to the kernel's sums.
func (s *namedSums) addInputsTo(totals *kernel.StepTotals) {
	for n, in := range s.inputs {
		if term, isOwn := fluxTerms[in.Quantity]; isOwn {
			totals[term].Merge(&s.ofInputs()[n])
		}
	}
}

// start takes the global sums of the first state, and carries on from any checkpoint.
func (s *namedSums) start(sums []mpp.DoubleDouble, o *origin) error {
	for n := range s.tracers {
		t := &s.tracers[n]
		t.initial = sums[n]
		if at := slices.IndexFunc(o.past.Tracers, func(p TracerLedger) bool { return p.Name == t.Name }); at >= 0 {
			*t = o.past.Tracers[at]
			if excess := difference(sums[n], t.Now).Hi; !o.stateMayDiffer && excess != 0 {
				return fmt.Errorf("%w: it was saved with another state, as this one holds %.3g more of %s; %s",
					ErrCheckpoint, excess, t.Name, otherStateRemedy)
			}
		}
		t.Now, t.Change = sums[n], difference(sums[n], t.initial)
	}
	for n := range s.inputs {
		in := &s.inputs[n]
		if at := slices.IndexFunc(o.past.InputTotals, func(p InputTotal) bool { return p.Name == in.Name }); at >= 0 {
			in.Total = o.past.InputTotals[at].Total
		}
	}
	return nil
}

// enterSteps takes the global sums at the end of some steps of dt seconds.
func (s *namedSums) enterSteps(sums []mpp.DoubleDouble, c Constants, dt float64, steps int) {
	for n := range s.inputs {
		in, rate := &s.inputs[n], sums[len(s.tracers)+n]
		switch in.Quantity {
		case Heat:
			rate = rate.Div(c.Cp).Div(c.Rho0)
		case Salt, Volume:
			rate = rate.Div(c.Rho0)
		}
		in.Total = mpp.Total(in.Total, rate.Mul(dt))
		for t := range s.tracers {
			if s.tracers[t].Name == in.Quantity {
				s.tracers[t].Input = mpp.Total(s.tracers[t].Input, rate.Mul(dt))
			}
		}
	}
	for n := range s.tracers {
		t := &s.tracers[n]
		t.Now, t.Change = sums[n], difference(sums[n], t.initial)
		for range steps {
			t.Elapsed += dt
		}
	}
}

// addToHash mixes the names into a hash.
func (s *namedSums) addToHash(hash uint64) uint64 {
	for _, t := range s.tracers {
		hash = hashOfName(hash, t.Name)
	}
	for _, in := range s.inputs {
		hash = hashOf(hashOfName(hashOfName(hash, in.Name), in.Quantity), oneIf(in.IsTransport))
	}
	return hash
}
