package main

import (
	"cmp"
	"os"

	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
)

type runCommand struct {
	Paths []string `arg:"" name:"path" help:"A run directory, a file or a pattern."`
	commonFlags
}

func (c *runCommand) Run(s *session) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	a, err := s.open(c.Paths, settings, c.Config, ".nc", ".csv", ".json")
	if err != nil {
		return err
	}
	defer a.Close()
	r, err := a.Run(s.ctx)
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	if settings.Output != "" {
		if err := result.Save(settings.Output, r); err != nil {
			return err
		}
	}
	switch settings.Format {
	case "json":
		return result.WriteJSON(os.Stdout, r)
	case "csv":
		return result.WriteCSV(os.Stdout, r)
	}
	return report.Run(os.Stdout, r)
}

type inspectCommand struct {
	Paths []string `arg:"" name:"path" help:"A run directory, a mesh, a file or a pattern."`
	commonFlags
}

func (c *inspectCommand) Run(s *session) error {
	settings, err := c.settings()
	if err = cmp.Or(err, noCSV(settings, "inspect")); err != nil {
		return err
	}
	a, err := s.open(c.Paths, settings, c.Config, ".json")
	if err != nil {
		return err
	}
	defer a.Close()
	r, err := a.Inspect(s.ctx)
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	return show(settings, r, report.Inspection)
}
