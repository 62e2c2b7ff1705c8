package main

import "github.com/hsbdiag/hsbdiag/io/report"

type inspectCommand struct {
	pathArgs
	furtherFlags `group:"Further budgets"`
	commonFlags
}

func (c *inspectCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, c.applyFurther); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, jsonOnly})
	if err != nil {
		return err
	}
	inspection, err := a.Inspect(s.ctx)
	if err := s.finishWork(err, a.Warnings()); err != nil {
		return err
	}
	show(s, inspection, report.Inspection)
	return nil
}
