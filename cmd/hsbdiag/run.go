package main

import (
	"cmp"
	"os"

	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
)

type runCommand struct {
	pathArgs
	commonFlags
}

func (c *runCommand) Run(s *session) error {
	s.hasCSV = true
	if err := s.configure(&c.commonFlags); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, []string{".nc", ".csv", ".json"}})
	if err != nil {
		return err
	}
	r, err := a.Run(s.ctx)
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	if s.Output != "" {
		if err := result.Save(s.Output, r); err != nil {
			return err
		}
	}
	switch s.Format {
	case "json":
		return result.WriteJSON(os.Stdout, r)
	case "csv":
		return result.WriteCSV(os.Stdout, r)
	}
	return report.Run(os.Stdout, r)
}

type inspectCommand struct {
	pathArgs
	commonFlags
}

func (c *inspectCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, jsonOnly})
	if err != nil {
		return err
	}
	r, err := a.Inspect(s.ctx)
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	return show(s, r, report.Inspection)
}
