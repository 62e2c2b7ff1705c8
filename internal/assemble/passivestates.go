package assemble

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file gives the states of a series their passive tracers.

func pickPassive(q *ocean.Quantity) picker {
	return func(d *Dataset) *field.Variable { return d.Vars[passiveKey(q.Name)] }
}

// PassiveIn returns the passive tracers that a part of a restart holds.
func (in *Input) PassiveIn(d *Dataset) (fields ocean.FieldsByQuantity) {
	for _, q := range in.Run.Quantities {
		if tracer := in.passive[q]; tracer != nil && tracer.inRestarts {
			fields.Set(q, pickPassive(q)(d).Field(0))
		}
	}
	return fields
}

// firstPassive returns the first of the run's passive tracers that a stream of output holds, or nil.
func (in *Input) firstPassive(s *Stream) *ocean.Quantity {
	for _, q := range in.Run.Quantities {
		if tracer := in.passive[q]; tracer != nil && tracer.inOutput && pickPassive(q)(s.Sets[0]) != nil {
			return q
		}
	}
	return nil
}

// passiveStreamsAlone returns those of some companions that have passive tracers at times of their own. Each is a
// series by itself.
func passiveStreamsAlone(in *Input, companions, series []*Stream) (alone []*Stream) {
	isMean := func(v *field.Variable) bool { return v.Operation != field.Instant || v.SampledOncePerRecord }
	for _, c := range companions {
		q := in.firstPassive(c)
		if q == nil {
			continue
		}
		v := pickPassive(q)(c.Sets[0])
		if !v.Time.Sound() && series != nil {
			continue // It is an input of the model, or else a part of a series that has no times either.
		}
		sharesTimes := func(s *Stream) bool {
			lead := in.Names.firstTracer(s.Sets[0].Header)
			if lead == nil || isMean(lead) != isMean(v) || isMean(v) && s.Frequency != c.Frequency {
				return false
			}
			ends := map[calendar.Time]bool{}
			for period := range periodsOf(s) {
				ends[period.End] = true
			}
			return slices.ContainsFunc(v.Time.Periods, func(p field.Period) bool { return ends[p.End] })
		}
		if !slices.ContainsFunc(series, sharesTimes) {
			alone = append(alone, c)
		}
	}
	return alone
}

// attachPassive gives each state of some output the passive tracers that the files have for its time.
func (o *Output) attachPassive() error {
	for _, q := range o.Series.Quantities {
		// The ocean's own tracers may have been multiplied by the thickness, but no passive one is.
		if tracer := o.In.passive[q]; tracer == nil || !tracer.inOutput || o.Series.States[0].Weighted {
			continue
		}
		records, err := o.recordsAtStates(pickPassive(q))
		if err != nil {
			return err
		}
		isPlainMean := false
		for n, r := range records {
			if !r.Present() {
				continue
			}
			if err := o.checkPassive(q, r); err != nil {
				return err
			}
			o.Series.States[n].Tracers.Set(q, o.use(r))
			isPlainMean = isPlainMean || o.Series.Sampling.IsMean() && !r.Var.SampledOncePerRecord
		}
		if isPlainMean && ocean.Sampling(o.In.Settings.Sampling) != ocean.WeightedMean {
			o.Series.Gaps.Add(q, ocean.Gap{
				Term: "snapshots", Remedy: "give the restarts too, or write snapshots",
				Why: "the means of the passive tracers are not weighted by the thickness",
			})
		}
	}
	return nil
}

func (o *Output) checkPassive(q *ocean.Quantity, r Record) error {
	if label := o.In.passive[q].outputLabel; !isSameUnits(r.Var.Units, label) {
		return r.Var.Errorf("its units are %q, but another file has it in %q; "+
			"name only the files that have it in the same units", r.Var.Units, label)
	}
	return o.MeshChecker.Check(r.Field)
}
