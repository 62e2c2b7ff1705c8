package main

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// furtherFlags ask for the budgets of the sea ice and of passive tracers.
type furtherFlags struct {
	Ice       *bool   `help:"Include the heat, salt and mass of the sea ice, alone and with the ocean."`
	Tracers   *string `placeholder:"NAME,..." help:"Include these passive tracers. The word all takes every one."`
	Conserved *string `placeholder:"NAME,..." help:"Make a budget of these passive tracers, which have no source."`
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
	IceHeatTol *float64 `placeholder:"W/M2" help:"Largest heat residual of the ice that passes (default: 1e-3)."`
	TracerTol  *float64 `placeholder:"SHARE" help:"${tracer_tol}"`
}

func (f *furtherToleranceFlags) applyFurtherTolerances(s *namelist.Settings) {
	s.IceHeatTol = cmp.Or(f.IceHeatTol, s.IceHeatTol)
	s.TracerTol = cmp.Or(f.TracerTol, s.TracerTol)
}

// trendFlags ask for the budget by process.
type trendFlags struct {
	Trends *bool `help:"Include the budget of each process, from the model's trend diagnostics."`
}

func (f *trendFlags) applyTrends(s *namelist.Settings) { override(&s.Trends, f.Trends) }
