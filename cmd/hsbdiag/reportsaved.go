package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// areSaved reports whether all of some paths are saved results. A result among a run's files is skipped
// with the other files that are no series. One beside a whole run is refused, as the two cannot be overlaid.
func areSaved(paths []string) (bool, error) {
	isDirectory := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	if at := slices.IndexFunc(paths, isDirectory); at >= 0 {
		for _, path := range paths {
			if !isDirectory(path) && output.IsSaved(path) {
				return false, fmt.Errorf("%s is a saved result, but %s is a run; "+
					"to overlay them, save the run too, with run -o", path, paths[at])
			}
		}
		return false, nil
	}
	return !slices.ContainsFunc(paths, func(path string) bool { return !output.IsSaved(path) }), nil
}

// settingsOfRuns names those of the given settings that take effect only while a run is summed or judged.
func settingsOfRuns(s namelist.Settings) (names []string) {
	for name, isGiven := range map[string]bool{
		"heat-tol": s.HeatTol != nil, "salt-tol": s.SaltTol != nil, "volume-tol": s.VolumeTol != nil,
		"region": s.Region != nil, "regions": s.Regions != "", "layers": s.Layers.Count() > 0 || s.Layers.Levels,
		"reference-salinity": s.ReferenceSalinity != 0, "mesh": s.Mesh != "", "rho0": s.Rho0 != 0, "cp": s.Cp != 0,
		"annual": s.Annual, "base": s.Base != "", "latitudes": s.Latitudes != 0,
		"control": s.Control != "", "branch": s.Branch != "", "drift-degree": s.DriftDegree != nil,
	} {
		if isGiven {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// checkSettingsOfSaved refuses a flag that cannot apply to a saved result. A settings file may serve
// other commands too, so what it gives in vain is only warned of.
func (s *session) checkSettingsOfSaved() (warnings []string, err error) {
	if s.Format == "json" {
		return nil, errors.New("--format json prints the verdict, and a saved result has none; leave it out")
	}
	names := settingsOfRuns(s.Settings)
	if names == nil {
		return nil, nil
	}
	const reason = "a saved result is drawn as it was saved"
	if s.settingsFile == "" {
		return nil, fmt.Errorf("--%s cannot apply, as %s; give report the run's own files", names[0], reason)
	}
	return []string{fmt.Sprintf("these settings have no effect, as %s: %s", reason, strings.Join(names, ", "))}, nil
}

// reportOnSaved draws the results that run has saved.
func (c *reportCommand) reportOnSaved(s *session) error {
	warnings, err := s.checkSettingsOfSaved()
	if err != nil {
		return err
	}
	inputs := append([]string{s.settingsFile}, c.Paths...)
	if err := s.checkTargets([]target{{s.Output, htmlOnly}}, inputs); err != nil {
		return err
	}
	var page *report.Document
	if s.isWriter() {
		page, err = drawSaved(c.Paths, s.From)
	}
	if err := s.finishWork(err, warnings); err != nil {
		return err
	}
	if s.savePage(page, inputs) {
		s.print(func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "wrote %s, with no verdict or maps: those need the run's own files\n", s.Output)
			return err
		})
	}
	return nil
}

// drawSaved loads some results, and draws their series whose names contain a text.
func drawSaved(paths []string, from string) (*report.Document, error) {
	var all []report.Saved
	for _, path := range paths {
		r, err := result.Load(path)
		if err != nil {
			return nil, err
		}
		r.Records = slices.DeleteFunc(r.Records, func(r audit.Record) bool { return !strings.Contains(r.Source, from) })
		r.NorthwardTransport = slices.DeleteFunc(r.NorthwardTransport, func(t audit.NorthwardTransport) bool {
			return !strings.Contains(t.Source, from)
		})
		if len(r.Records) == 0 && from != "" {
			return nil, fmt.Errorf("%s has no series whose name contains %q; choose another --from", path, from)
		}
		all = append(all, report.Saved{Path: path, Result: r})
	}
	return report.NewSavedDocument(all...)
}
