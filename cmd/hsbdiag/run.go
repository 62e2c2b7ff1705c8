package main

import (
	"cmp"
	"io"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
)

type runCommand struct {
	pathArgs
	partFlags
	Maps *string `placeholder:"FILE.nc" help:"Write each column's heat and salt content, and their change, by layer."`
	commonFlags
}

func (c *runCommand) Run(s *session) error {
	s.hasCSV = true
	if err := cmp.Or(s.configure(&c.commonFlags), c.applyParts(&s.Settings)); err != nil {
		return err
	}
	override(&s.Maps, c.Maps)
	a, err := s.open(c.Paths, target{s.Output, []string{".nc", ".csv", ".json"}}, target{s.Maps, []string{".nc"}})
	if err != nil {
		return err
	}
	var r *audit.Result
	err = s.withMaps(a, "Heat and salt content of each water column", func(each func(*audit.Map) error) (err error) {
		r, err = a.RunWithMaps(s.ctx, each)
		return err
	})
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	if s.Output != "" {
		s.wrote(result.Save(s.Output, r))
	}
	write := report.Run
	switch s.Format {
	case "json":
		write = result.WriteJSON[audit.Result]
	case "csv":
		write = result.WriteCSV
	}
	s.print(func(w io.Writer) error { return write(w, r) })
	return nil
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
	show(s, r, report.Inspection)
	return nil
}
