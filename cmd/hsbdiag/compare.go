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
	B string `arg:"" help:"Another."`

	RTol     *float64 `name:"rtol" placeholder:"SHARE" help:"Let contents differ by this share. With no tolerance at all, A and B must be bit-identical."`
	Complete *bool    `help:"Fail if either lacks a record of the other, as when a model stops early."`
	toleranceFlags
	partFlags
	commonFlags
}

func (*compareCommand) shared() {}

func (c *compareCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, c.apply, func(settings *namelist.Settings) {
		settings.RTol = cmp.Or(c.RTol, settings.RTol)
		override(&settings.Complete, c.Complete)
	}); err != nil {
		return err
	}
	if err := c.applyParts(&s.Settings); err != nil {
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
	r, err := audit.Compare(s.ctx, a, b, s.Settings)
	if err == nil {
		err = s.finish(r.Warnings)
	}
	if err != nil {
		return err
	}
	if !r.Same {
		s.exit = exitFail
	}
	show(s, r, report.Comparison)
	return nil
}

// side loads a saved result, or computes a run's.
func (s *session) side(path string) (side audit.Side, err error) {
	side.Name = path
	saved := target{s.Output, jsonOnly}
	if output.IsSaved(path) {
		if s.writes() {
			err = saved.check([]string{path, s.config})
		}
		if err == nil {
			side.Result, err = result.Load(path)
		}
		return side, err
	}
	if side.Audit, err = s.open([]string{path}, saved); err == nil {
		side.Result, err = side.Audit.Run(s.ctx)
	}
	return side, err
}
