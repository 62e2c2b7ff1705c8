package ocean

// A Lineage says which experiment a series is of, and where that left its parent. A text is "" if the files
// do not give it.
type Lineage struct {
	Model, Experiment, Member string
	// TimeUnits are those of the time axis of the series' first file.
	TimeUnits string

	ParentExperiment, ParentMember string
	// InParent and InChild are the instant of the branch, on the parent's clock and on the series' own.
	InParent, InChild *BranchTime
}

// A BranchTime is a time as a file states it.
type BranchTime struct {
	Value float64
	Units string // as in "days since 1850-01-01", or "" for those of the experiment's time axis
}
