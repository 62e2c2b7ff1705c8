package main

import (
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/namelist"
)

type xiosCommand struct {
	pathArgs
	Transports   *bool `help:"Also ask for the lateral transports, which locate needs."`
	furtherFlags `group:"Further budgets"`
	trendFlags   `group:"Further budgets"`
	commonFlags
}

func (c *xiosCommand) applyOwn(s *namelist.Settings) { override(&s.Transports, c.Transports) }

func (c *xiosCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, c.applyFurther, c.applyTrends, c.applyOwn); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, jsonOnly})
	if err != nil {
		return err
	}
	if err := s.finishWork(nil, a.Warnings()); err != nil {
		return err
	}
	show(s, a.Request(), report.Request)
	return nil
}
