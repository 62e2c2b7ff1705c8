package main

import (
	"io"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
)

type runCommand struct {
	pathArgs
	furtherFlags `group:"Further budgets"`
	trendFlags   `group:"Further budgets"`
	partFlags    `group:"Regions and layers"`
	productFlags `group:"Long runs"`
	Maps         *string `placeholder:"FILE.nc" help:"Save maps of the heat and salt, and of their change."`
	AllRows      *bool   `help:"Print every row of a long table."`
	commonFlags  `set:"output=Also save the result in this .nc, .csv or .json file."`
}

func (c *runCommand) Run(s *session) error {
	s.allowsCSV = true
	if err := s.configure(&c.commonFlags, c.applyFurther, c.applyTrends); err != nil {
		return err
	}
	if err := c.applyParts(&s.Settings); err != nil {
		return err
	}
	if err := c.applyProducts(&s.Settings); err != nil {
		return err
	}
	override(&s.Maps, c.Maps)
	override(&s.AllRows, c.AllRows)
	a, err := s.open(c.Paths, target{s.Output, []string{".nc", ".csv", ".json"}}, target{s.Maps, netCDFOnly})
	if err != nil {
		return err
	}
	var r *audit.Result
	var summary []audit.Summary
	err = s.withMaps(a, "Heat and salt content of each water column", func(each mapHandler) (err error) {
		r, summary, err = a.RunWithSummary(s.ctx, each)
		return err
	})
	warnings := a.Warnings()
	if err == nil && r.NorthwardTransport != nil && s.writesOnlyCSV() {
		warnings = append(warnings, "CSV cannot hold the northward transport; save it with -o FILE.json or -o FILE.nc")
	}
	if err := s.finishWork(err, warnings); err != nil {
		return err
	}
	s.noteWriteError(describeToPython(r))
	if s.Output != "" {
		s.noteWriteError(result.Save(s.Output, r))
	}
	s.print(func(w io.Writer) error {
		switch s.Format {
		case "json":
			return result.WriteJSON(w, r)
		case "csv":
			return result.WriteCSV(w, r)
		default:
			return report.RunWith(w, r, report.RunOptions{Summary: summary, AllRows: s.AllRows})
		}
	})
	return nil
}

// writesOnlyCSV reports whether the result is saved as CSV, or is printed as that and not saved.
func (s *session) writesOnlyCSV() bool {
	return output.Kind(s.Output) == ".csv" || s.Output == "" && s.Format == "csv"
}
