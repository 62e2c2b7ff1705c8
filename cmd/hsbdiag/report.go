package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/namelist"
)

type reportCommand struct {
	Paths []string `arg:"" name:"path" help:"A run's directory or files, or results that run has saved."`

	toleranceFlags        `group:"Tolerances"`
	furtherFlags          `group:"Further budgets"`
	furtherToleranceFlags `group:"Tolerances"`
	partFlags             `group:"Regions and layers"`
	productFlags          `group:"Long runs"`
	Figures               *string `placeholder:"DIR" help:"Also write each figure here, as PNG and SVG."`
	commonFlags           `set:"output=The .html file to write. It is required."`
}

func (*reportCommand) isParallel() {}

func (c *reportCommand) applyOwn(s *namelist.Settings) { override(&s.Figures, c.Figures) }

func (c *reportCommand) Run(s *session) error {
	err := s.configure(&c.commonFlags, c.applyTolerances, c.applyFurther, c.applyFurtherTolerances, c.applyOwn)
	if err != nil {
		return err
	}
	if err := c.applyParts(&s.Settings); err != nil {
		return err
	}
	if err := c.applyProducts(&s.Settings); err != nil {
		return err
	}
	if s.Output == "" {
		return errors.New("report needs a file to write; add -o report.html")
	}
	if info, err := os.Stat(s.Figures); err == nil && !info.IsDir() {
		return fmt.Errorf("--figures %s is a file; name a directory", s.Figures)
	}
	isSaved, err := areSaved(c.Paths)
	if err != nil {
		return err
	}
	if isSaved {
		return c.reportOnSaved(s)
	}
	return c.reportOnRun(s)
}

var htmlOnly = []string{".html"}

func (c *reportCommand) reportOnRun(s *session) error {
	a, err := s.open(c.Paths, target{s.Output, htmlOnly})
	if err != nil {
		return err
	}
	var page *report.Document
	review, err := a.Review(s.ctx)
	if err == nil && s.isWriter() {
		page, err = report.NewDocument(review)
	}
	if err := s.finishWork(err, a.Warnings()); err != nil {
		return err
	}

	summary := strings.ToUpper(string(review.Check.Verdict))
	if s.savePage(page, append(s.inputsOf(a), review.Result.Provenance.Files...)) {
		summary += ": wrote " + s.Output
	}
	show(s, review.Check, func(w io.Writer, _ *audit.Check) error {
		_, err := fmt.Fprintln(w, summary)
		return err
	})
	return nil
}

// savePage writes the page and any figures. It reports whether the page was written.
func (s *session) savePage(page *report.Document, inputs []string) bool {
	err := atomicfile.Write(s.Output, page.WriteHTML)
	s.noteWriteError(err)
	if s.Figures != "" {
		s.noteWriteError(saveFigures(s.Figures, page.Figures, inputs))
	}
	return err == nil
}

// saveFigures writes each figure in both formats, but never over one of the inputs.
func saveFigures(dir string, figures []report.Figure, inputs []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot write the figures: %w; choose another directory", err)
	}
	for _, f := range figures {
		for extension, content := range map[string][]byte{".png": f.PNG, ".svg": f.SVG} {
			t := target{path: filepath.Join(dir, f.Name+extension)}
			if err := t.check(inputs); err != nil {
				return err
			}
			if err := atomicfile.WriteBytes(t.path, content); err != nil {
				return err
			}
		}
	}
	return nil
}
