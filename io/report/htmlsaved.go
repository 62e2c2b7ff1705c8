package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// A Saved is a result that was loaded from a file.
type Saved struct {
	Path   string
	Result *audit.Result
}

// savedLimits says what a page of saved results cannot show.
const savedLimits = "A saved result holds each record's totals, and not the fields. So this page has no verdict, " +
	"no causes and no maps, and its residuals have no uncertainty over more than one interval. " +
	"For those, give hsbdiag report the run's own files."

// NewSavedDocument draws all the figures that the records of some results allow, and lays out their page.
// The series of all the results are overlaid.
func NewSavedDocument(results ...Saved) (*Document, error) {
	if len(results) == 0 {
		return nil, errors.New("there is no result to report on")
	}
	d := &Document{saved: results}
	var all []*shownSeries
	for n, file := range shortPaths(d.paths()) {
		r := results[n].Result
		if r == nil || len(r.Records) == 0 {
			return nil, fmt.Errorf("%s has no records to report on", results[n].Path)
		}
		series := seriesOf(r, r.Accumulations(), r.Sections())
		if len(results) > 1 {
			nameAfterFile(series, file)
		}
		all = append(all, series...)
	}
	d.show(all)

	d.addSeriesSections()
	d.startSection("depth", "Depth and time")
	d.addSavedDepthFigures()
	d.startSection("files", "How the results were made")
	d.addSavedProvenance()
	return d, d.err
}

// nameAfterFile tells the series of one file from those of others.
func nameAfterFile(series []*shownSeries, file string) {
	for _, s := range series {
		s.name = file + ": " + s.name
		s.label = file + ": " + s.label
	}
	if len(series) == 1 {
		series[0].label = file
	}
}

// shortPaths leaves out the folders with which all of some paths start.
func shortPaths(paths []string) []string {
	short := slices.Clone(paths)
	for {
		folder, _, found := strings.Cut(short[0], string(filepath.Separator))
		folder += string(filepath.Separator)
		if !found || slices.ContainsFunc(short, func(path string) bool { return !strings.HasPrefix(path, folder) }) {
			return short
		}
		for n := range short {
			short[n] = short[n][len(folder):]
		}
	}
}

func (d *Document) addSavedDepthFigures() {
	hasSection := false
	for _, s := range d.series {
		if s.section != nil {
			hasSection = true
			named := *s.section
			named.Source = s.name
			d.addDepthFigures(&named)
		}
	}
	if !hasSection {
		d.addNote("The records have no levels. For a section, save the result with run --layers levels.")
	}
}

// savedWarnings returns the warnings of all the results. If there are several results, each warning names its file.
func (d *Document) savedWarnings() (warnings []string) {
	for _, saved := range d.saved {
		for _, text := range saved.Result.Warnings {
			if len(d.saved) > 1 {
				text = saved.Path + ": " + text
			}
			warnings = append(warnings, text)
		}
	}
	return warnings
}

func (d *Document) addSavedProvenance() {
	d.add(block{Heading: "Warnings", Items: d.savedWarnings()})
	var notSummed []string
	for _, saved := range d.saved {
		notSummed = append(notSummed, saved.Result.Provenance.NotSummed...)
	}
	slices.Sort(notSummed)
	d.add(block{Heading: "Not checked", Items: slices.Compact(notSummed)})
	for _, saved := range d.saved {
		p := saved.Result.Provenance
		d.addTable(newHTMLTable(saved.Path, choiceTable([]audit.Choice{
			{What: "made by", How: p.Program},
			{What: "density", How: fmt.Sprintf("%g kg/m³", p.Rho0)},
			{What: "specific heat", How: fmt.Sprintf("%g J/kg/K", p.Cp)},
		})))
		d.addFileList(p.Files)
	}
}
