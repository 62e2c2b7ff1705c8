package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An interval is the time between two points of a book.
type interval struct {
	from, to *point
}

func (in interval) period() model.Period { return model.Period{Start: in.from.time, End: in.to.time} }

// timed reports whether it is known when the interval starts.
func (in interval) timed() bool {
	return in.from.latest <= in.from.time || in.from.state != in.to.initialState()
}

func (p *point) initialState() *model.State {
	if p.initial == nil {
		return nil
	}
	return p.initial.state
}

// intervals returns the shortest interval that ends at each point, if any. A
// restart that is the first of its budget reaches back to its initial state.
func (b *book) intervals() (list []interval) {
	for n, p := range b.points {
		switch {
		case p.initial != nil && (n == 0 || b.points[n-1].initial != p.initial):
			list = append(list, interval{b.origin(n), p})
		case n > 0:
			list = append(list, interval{b.points[n-1], p})
		}
	}
	return slices.DeleteFunc(list, func(in interval) bool { return in.to.time <= in.from.time })
}

// origin returns where the budget of a restart starts. That is its initial state,
// unless the restart before is of the same time and differs: the jump between the
// two would then be in no interval.
func (b *book) origin(n int) *point {
	start := b.points[n].initial
	if n == 0 || start.time != start.latest || b.points[n-1].time != start.time || resembles(b.points[n-1], start) {
		return start
	}
	before := *b.points[n-1]
	before.initial, before.inputs = start, hsb.Inputs{}
	return &before
}

// A Balance is the budget of one quantity over one interval, in W/m2, g/m2/s or
// mm/yr. Gains are positive.
type Balance struct {
	Change      float64     `json:"change"`
	Inputs      []Input     `json:"inputs"`
	Input       float64     `json:"input"`
	Residual    float64     `json:"residual"`
	Uncertainty float64     `json:"uncertainty"`
	Parts       Uncertainty `json:"uncertainty_parts"`
	// Gaps are the reasons why the inputs may not be complete.
	Gaps []Gap `json:"missing"`

	input mpp.DoubleDouble // as an amount
}

// An Input is one term of a balance.
type Input struct {
	Name string  `json:"name"`
	Rate float64 `json:"rate"`
}

// Uncertainty itemises the residual that a model which conserves could show.
type Uncertainty struct {
	Rounding   float64 `json:"rounding"`    // of the stored values
	Means      float64 `json:"means"`       // in place of snapshots
	Covariance float64 `json:"covariance"`  // of tracer and thickness, which plain means miss
	Early      float64 `json:"early_state"` // leapfrog's
	Start      float64 `json:"start"`       // of a budget, when it is not known
}

// Known reports whether the residual is one: nothing is known to be left out.
func (b *Balance) Known() bool {
	return !slices.ContainsFunc(b.Gaps, func(g Gap) bool { return g.Certain })
}

// rate spreads an amount over the ocean and a time.
func (b *book) rate(q model.Quantity, amount mpp.DoubleDouble, area, seconds float64) float64 {
	r := b.constants.Rates(amount, amount, amount, area, seconds)
	return ratesByQuantity(r)[q]
}

func ratesByQuantity(r hsb.Rates) amounts { return amounts{r.Heat, r.Salt, r.Volume} }

func (b *book) balance(in interval, q model.Quantity) Balance {
	seconds := in.period().Seconds()
	rate := func(amount mpp.DoubleDouble) float64 { return b.rate(q, amount, in.to.Area.Hi, seconds) }
	size := func(amount float64) float64 { return rate(mpp.DoubleDouble{Hi: amount}) }
	bal := Balance{Inputs: []Input{}, Gaps: gapsOf(b.Gaps[q]...)}
	add := func(name string, amount mpp.DoubleDouble) {
		bal.Inputs, bal.input = append(bal.Inputs, Input{name, rate(amount)}), mpp.Total(bal.input, amount)
	}

	before, after := in.from.amount(q), in.to.amount(q)
	rounding := in.from.rounding.between(in.to.rounding, q) + float64(0x1p-53*(math.Abs(before.Hi)+math.Abs(after.Hi)))
	if b.Sampling == model.Restart {
		if start := in.to.initial; start != nil && (in.from == start || in.from.initial == start) {
			part := func(p *point) mpp.DoubleDouble {
				return [...]mpp.DoubleDouble{p.inputs.Heat, p.inputs.Salt, p.inputs.Volume}[q]
			}
			add([...]string{"frc_t", "frc_s", "frc_v"}[q], mpp.Total(part(in.to), part(in.from).Neg()))
		} else if bal.Known() {
			bal.Gaps = append(bal.Gaps, Gap{Term: "frc_*", Certain: true, Why: in.to.state.Path() + " has no budget", Remedy: "keep NEMO's budget on for the whole run"})
		}
	}
	for _, f := range b.inflows {
		if f.Quantity != q {
			continue
		}
		amount, lost, gap := f.over(in.period(), !b.Sampling.IsMean())
		if gap != nil {
			bal.Gaps = append(bal.Gaps, *gap)
		} else if !f.Off || amount.Hi != 0 {
			add(f.Name, amount)
		}
		rounding += lost
	}

	change := mpp.Total(after, before.Neg())
	bal.Change, bal.Input, bal.Residual = rate(change), rate(bal.input), rate(mpp.Total(change, bal.input.Neg()))
	bal.Parts = Uncertainty{
		Rounding: size(rounding), Means: size(b.meansError(in, q)), Early: size(b.earlyError(in, q)),
		Covariance: size(in.from.covariance[q] + in.to.covariance[q]),
	}
	if !in.timed() {
		// The drift built up over this long at most, and since latest at least.
		fastest := bal.Residual * seconds / (in.to.time - in.from.latest).Seconds()
		bal.Residual, bal.Parts.Start = (fastest+bal.Residual)/2, math.Abs(fastest-bal.Residual)/2
		bal.Parts.Rounding *= seconds / (in.to.time - in.from.latest).Seconds()
	}
	p := bal.Parts
	bal.Uncertainty = p.Rounding + p.Means + p.Covariance + p.Early + p.Start
	return bal
}
