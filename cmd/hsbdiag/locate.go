package main

import (
	"cmp"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/namelist"
)

type locateCommand struct {
	pathArgs
	toleranceFlags `group:"Tolerances"`
	regionFlags    `group:"Regions"`
	Maps           *string `placeholder:"FILE.nc" help:"Save a map of every column's residual."`
	commonFlags    `set:"output=Also save the result in this .json file, or the map in a .nc file."`
}

func (c *locateCommand) applyOwn(s *namelist.Settings) { override(&s.Maps, c.Maps) }

func (c *locateCommand) Run(s *session) error {
	if err := s.configure(&c.commonFlags, c.applyTolerances, c.applyOwn); err != nil {
		return err
	}
	if err := cmp.Or(c.applyRegionsToJudge(&s.Settings), c.takeOutputForMaps(&s.Settings)); err != nil {
		return err
	}
	a, err := s.open(c.Paths, target{s.Output, []string{".json", ".nc"}}, target{s.Maps, netCDFOnly})
	if err != nil {
		return err
	}
	var location *audit.Location
	err = s.withMaps(a, "Budget residual of each water column", func(each mapHandler) (err error) {
		location, err = a.Locate(s.ctx, each)
		return err
	})
	if err != nil {
		return s.finishWork(err, a.Warnings())
	}
	if s.Maps != "" && !s.savedMaps && s.writeErrors == nil {
		location.Warnings = append(location.Warnings, "no column has a residual, so "+s.Maps+" was not written")
	}
	if err := s.finishWork(nil, location.Warnings); err != nil {
		return err
	}
	if s.Format == "json" || s.Output != "" {
		if err := checkRoomForJSON(location); err != nil {
			return err
		}
	}
	s.exitCode = exitCodeOfVerdict[location.Verdict]
	show(s, location, report.Location)
	return nil
}

// checkRoomForJSON refuses to list more leaking columns than fit the memory. JSON is made whole before it is written.
func checkRoomForJSON(location *audit.Location) error {
	const bytesPerColumn = 1000
	columns := 0
	for _, leak := range location.Leaks {
		columns += len(leak.Columns)
	}
	if err := memory.Check(float64(columns) * bytesPerColumn); err != nil {
		return fmt.Errorf("listing %d leaking columns as JSON %w; give the job more, or use only --maps FILE.nc",
			columns, err)
	}
	return nil
}

// takeOutputForMaps makes an output whose name ends in .nc the file of the maps.
// The flag --maps overrules such an output in the settings file.
func (c *locateCommand) takeOutputForMaps(s *namelist.Settings) error {
	if output.Kind(s.Output) != ".nc" {
		return nil
	}
	if c.Maps != nil && c.Output != nil {
		return fmt.Errorf("--maps %s and -o %s both ask for the map; give one of them", s.Maps, s.Output)
	}
	if c.Maps == nil {
		s.Maps = s.Output
	}
	s.Output = ""
	return nil
}
