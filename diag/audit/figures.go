package audit

// An Accumulation sets a quantity's change against its input, through one series. Both count from the
// first of Times, and a gain is positive.
//
//	Residual = Change - Input
type Accumulation struct {
	Quantity string
	Source   string // the name of the series
	Calendar string
	// Units are as CF spells them. They are for each square metre of the ocean, as in "J m-2", unless
	// a saved result lacks the area.
	Units string

	// Times are dates in the calendar. Each list below has a number for each of them, or is nil.
	Times  []string
	Change []float64
	// Input and Residual are nil if no input is known.
	Input, Residual []float64
	// Missing says what is known to be left out of Input. If it says anything, then Residual holds
	// what is left out, and is no sign of a leak.
	Missing []Gap
	// Doubts says why Input may not be complete, though nothing is known to be left out.
	Doubts []Gap
	// Uncertainty is that of the residual. In a long series it is NaN at all but some hundreds of
	// the times. Tolerance is the largest residual that the quantity's tolerance allows by then.
	// Both are nil if an input is missing, and in the curves of a saved result.
	Uncertainty, Tolerance []float64
	// IntervalUncertainty is the largest uncertainty of any one interval. Only the curves of a saved result have it.
	IntervalUncertainty float64
}

// A Drift is a curve of the residual: what the ocean has gained of a quantity, beyond its inputs,
// since the first of Times. It is given for each square metre of the ocean.
type Drift struct {
	Quantity string
	Source   string // the name of the series
	Calendar string
	Units    string // as CF spells them, as in "J m-2"

	// InputsUnknown is set if some input is not known. Values then holds the whole
	// change, and Uncertainty and Tolerance are nil.
	InputsUnknown bool

	// Times are dates in the calendar. A long run has only some of its times here.
	Times []string
	// These three have a number for each time. Tolerance is the largest residual that
	// the quantity's tolerance allows by then.
	Values, Uncertainty, Tolerance []float64
}

// A Section holds the mean of each tracer in each level, against time.
type Section struct {
	Source   string // the name of the series
	Calendar string
	Times    []string  // dates in the calendar, one for each record
	Depths   []float64 // of the levels that have water, from the top down [m]
	// Tracers has an entry for every quantity that has a tracer, even if the series lacks it.
	Tracers []SectionTracer
}

// A SectionTracer is one tracer of a [Section].
type SectionTracer struct {
	Name     string // as in "temperature"
	Quantity string // whose tracer it is, as in "heat"
	Units    string // as CF spells them
	// Means[n][k] is the mean by volume at Times[n] and Depths[k]. Means is nil
	// unless every record has the tracer.
	Means [][]float64
}
