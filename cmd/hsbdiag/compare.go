package main

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/namelist"
)

type compareCommand struct {
	A string `arg:"" help:"A run, or a result saved by run as .json or .nc."`
	B string `arg:"" help:"The run or saved result to compare it with."`

	RTol                  *float64 `group:"Tolerances" name:"rtol" placeholder:"SHARE" help:"${rtol}"`
	Complete              *bool    `help:"Count a record that only one side has as a difference."`
	toleranceFlags        `group:"Tolerances"`
	furtherFlags          `group:"Further budgets"`
	furtherToleranceFlags `group:"Tolerances"`
	trendFlags            `group:"Further budgets"`
	partFlags             `group:"Regions and layers"`
	productFlags          `group:"Long runs"`
	commonFlags
}

func (*compareCommand) isParallel() {}

func (c *compareCommand) applyOwn(s *namelist.Settings) {
	s.RTol = cmp.Or(c.RTol, s.RTol)
	override(&s.Complete, c.Complete)
}

func (c *compareCommand) Run(s *session) error {
	err := s.configure(&c.commonFlags,
		c.applyTolerances, c.applyFurther, c.applyFurtherTolerances, c.applyTrends, c.applyOwn)
	if err != nil {
		return err
	}
	if err := c.applyParts(&s.Settings); err != nil {
		return err
	}
	if err := c.applyProducts(&s.Settings); err != nil {
		return err
	}
	a, err := s.side(c.A)
	if err != nil {
		return err
	}
	b, err := s.side(c.B)
	if err != nil {
		return err
	}
	comparison, err := audit.Compare(s.ctx, a, b, s.Settings)
	if err != nil {
		return err
	}
	if err := s.finishWork(nil, comparison.Warnings); err != nil {
		return err
	}
	if !comparison.Same {
		s.exitCode = exitFail
	}
	show(s, comparison, report.Comparison)
	return nil
}

// side loads a saved result, or computes that of a run.
func (s *session) side(path string) (audit.Side, error) {
	targets := []target{{s.Output, jsonOnly}}
	if output.IsSaved(path) {
		if err := s.checkTargets(targets, []string{path, s.settingsFile}); err != nil {
			return audit.Side{}, err
		}
		r, err := result.Load(path)
		return audit.Side{Name: path, Result: r}, err
	}
	a, err := s.open([]string{path}, targets...)
	if err != nil {
		return audit.Side{}, err
	}
	r, err := a.Run(s.ctx)
	return audit.Side{Name: path, Result: r, Audit: a}, err
}
