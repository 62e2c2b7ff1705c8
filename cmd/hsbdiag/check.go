package main

import (
	"cmp"
	"io"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var exitCodeOfVerdict = map[hsb.Verdict]int{hsb.Pass: exitOK, hsb.Fail: exitFail, hsb.Undecided: exitUndecided}

type checkCommand struct {
	pathArgs
	toleranceFlags        `group:"Tolerances"`
	furtherFlags          `group:"Further budgets"`
	furtherToleranceFlags `group:"Tolerances"`
	regionFlags           `group:"Regions"`
	JUnit                 *string `name:"junit" placeholder:"FILE.xml" help:"Also save the verdict as JUnit XML."`
	commonFlags
}

func (c *checkCommand) applyOwn(s *namelist.Settings) { override(&s.JUnit, c.JUnit) }

func (c *checkCommand) Run(s *session) error {
	err := s.configure(&c.commonFlags, c.applyTolerances, c.applyFurther, c.applyFurtherTolerances, c.applyOwn)
	if err := cmp.Or(err, c.applyRegionsToJudge(&s.Settings)); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, jsonOnly}, target{path: s.JUnit})
	if err != nil {
		return err
	}
	check, err := a.Check(s.ctx)
	if err := s.finishWork(err, a.Warnings()); err != nil {
		return err
	}
	if s.JUnit != "" {
		writeJUnit := func(w io.Writer) error { return report.JUnit(w, check) }
		s.noteWriteError(atomicfile.Write(s.JUnit, writeJUnit))
	}
	s.exitCode = exitCodeOfVerdict[check.Verdict]
	show(s, check, report.Check)
	return nil
}
