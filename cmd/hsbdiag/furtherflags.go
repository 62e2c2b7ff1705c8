package main

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// furtherFlags ask for the budgets of the sea ice and of passive tracers.
type furtherFlags struct {
	Ice       *bool   `help:"Add the heat, salt and mass of the sea ice, and their totals with the ocean."`
	Tracers   *string `placeholder:"NAME,..." help:"Add the inventories of these passive tracers, or of all."`
	Conserved *string `placeholder:"NAME,..." help:"Give these passive tracers a budget, as having no source."`
}

func (f *furtherFlags) applyFurther(s *namelist.Settings) {
	override(&s.Ice, f.Ice)
	if f.Tracers != nil {
		s.Tracers = namelist.ParseNames(*f.Tracers)
	}
	if f.Conserved != nil {
		s.Conserved = namelist.ParseNames(*f.Conserved)
	}
}

// furtherToleranceFlags say how large the residuals of those may be.
type furtherToleranceFlags struct {
	IceHeatTol *float64 `placeholder:"W/M2" help:"Tolerance for the heat of the sea ice (default: 1e-3)."`
	TracerTol  *float64 `placeholder:"SHARE" help:"Tolerance for a tracer, of its inventory a year (default: 1e-9)."`
}

func (f *furtherToleranceFlags) applyFurtherTolerances(s *namelist.Settings) {
	s.IceHeatTol = cmp.Or(f.IceHeatTol, s.IceHeatTol)
	s.TracerTol = cmp.Or(f.TracerTol, s.TracerTol)
}

// trendFlags ask for the budget by process.
type trendFlags struct {
	Trends *bool `help:"Add what each process brings, from the model's trends."`
}

func (f *trendFlags) applyTrends(s *namelist.Settings) { override(&s.Trends, f.Trends) }
