package main

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// productFlags ask for the further numbers of a long run.
type productFlags struct {
	Annual      *bool    `help:"Give the means of calendar years, in place of the stored records."`
	Base        *string  `placeholder:"1961-1990" help:"Add anomalies against the mean of those years."`
	Control     *string  `placeholder:"PATH" help:"Add the change minus the drift of this control run."`
	Branch      *string  `placeholder:"DATE" help:"The control's date at the branch (default: from the files)."`
	DriftDegree *int     `placeholder:"N" help:"Degree of the polynomial fitted to the control (default: 1)."`
	Latitudes   *float64 `placeholder:"STEP" help:"Add the implied northward transport, every STEP degrees."`
}

func (f *productFlags) applyProducts(s *namelist.Settings) error {
	if err := refuseZero("latitudes", f.Latitudes); err != nil {
		return err
	}
	override(&s.Annual, f.Annual)
	override(&s.Base, f.Base)
	override(&s.Control, f.Control)
	override(&s.Branch, f.Branch)
	s.DriftDegree = cmp.Or(f.DriftDegree, s.DriftDegree)
	override(&s.Latitudes, f.Latitudes)
	return s.Validate()
}
