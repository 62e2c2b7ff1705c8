package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var exitCodes = map[hsb.Verdict]int{hsb.Pass: exitOK, hsb.Fail: exitFail, hsb.Undecided: exitUndecided}

type toleranceFlags struct {
	HeatTol   *float64 `placeholder:"W/M2" help:"Tolerance for heat (default: 1e-6)."`
	SaltTol   *float64 `placeholder:"G/M2/S" help:"Tolerance for salt (default: 1e-9)."`
	VolumeTol *float64 `placeholder:"MM/YR" help:"Tolerance for volume (default: 1e-3)."`
}

func (f *toleranceFlags) apply(s *namelist.Settings) {
	s.HeatTol, s.SaltTol, s.VolumeTol = cmp.Or(f.HeatTol, s.HeatTol), cmp.Or(f.SaltTol, s.SaltTol), cmp.Or(f.VolumeTol, s.VolumeTol)
}

type checkCommand struct {
	pathArgs
	toleranceFlags
	JUnit *string `name:"junit" placeholder:"FILE.xml" help:"Also write the verdict for a CI system."`
	commonFlags
}

func (c *checkCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, c.apply, func(settings *namelist.Settings) { override(&settings.JUnit, c.JUnit) }); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, jsonOnly}, target{path: s.JUnit})
	if err != nil {
		return err
	}
	r, err := a.Check(s.ctx)
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	if s.JUnit != "" {
		s.wrote(atomicfile.Write(s.JUnit, func(w io.Writer) error { return report.JUnit(w, r) }))
	}
	s.exit = exitCodes[r.Verdict]
	show(s, r, report.Check)
	return nil
}

type locateCommand struct {
	pathArgs
	toleranceFlags
	Maps *string `placeholder:"FILE.nc" help:"Write the residual of every column (as does -o FILE.nc)."`
	commonFlags
}

func (c *locateCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, c.apply, func(settings *namelist.Settings) { override(&settings.Maps, c.Maps) }); err != nil {
		return err
	}
	if output.Kind(s.Output) == ".nc" {
		if c.Maps != nil && c.Output != nil {
			return fmt.Errorf("--maps %s and -o %s both ask for the map; give one of them", s.Maps, s.Output)
		}
		if c.Maps == nil { // or the flag overrules the settings
			s.Maps = s.Output
		}
		s.Output = ""
	}
	a, err := s.open(c.Paths, target{s.Output, []string{".json", ".nc"}}, target{s.Maps, []string{".nc"}})
	if err != nil {
		return err
	}
	var r *audit.Location
	err = s.withMaps(a, "Budget residual of each water column", func(each func(*audit.Map) error) (err error) {
		r, err = a.Locate(s.ctx, each)
		return err
	})
	if err != nil {
		return cmp.Or(err, s.finish(a.Warnings()))
	}
	if s.Maps != "" && !s.savedMaps && s.failures == nil {
		r.Warnings = append(r.Warnings, "no column could be closed, so "+s.Maps+" was not written")
	}
	if err := s.finish(r.Warnings); err != nil {
		return err
	}
	s.exit = exitCodes[r.Verdict]
	show(s, r, report.Location)
	return nil
}

type xiosCommand struct {
	pathArgs
	Transports *bool `help:"Also ask for the lateral transports, which locate needs."`
	commonFlags
}

func (c *xiosCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, func(settings *namelist.Settings) { override(&settings.Transports, c.Transports) }); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, jsonOnly})
	if err == nil {
		err = s.finish(a.Warnings())
	}
	if err != nil {
		return err
	}
	show(s, a.Request(), report.Request)
	return nil
}
