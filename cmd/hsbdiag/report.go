package main

import (
	"cmp"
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
	pathArgs
	toleranceFlags
	partFlags
	Figures *string `placeholder:"DIR" help:"Also write each figure there, as PNG and SVG."`
	commonFlags
}

func (c *reportCommand) Run(s *session) error {
	figures := func(settings *namelist.Settings) { override(&settings.Figures, c.Figures) }
	if err := cmp.Or(s.configure(&c.commonFlags, c.apply, figures), c.applyParts(&s.Settings)); err != nil {
		return err
	}
	if s.Output == "" {
		return errors.New("report needs a file to write; add -o report.html")
	}
	if info, err := os.Stat(s.Figures); err == nil && !info.IsDir() {
		return fmt.Errorf("--figures %s is a file; name a directory", s.Figures)
	}
	a, err := s.open(c.Paths, target{s.Output, []string{".html"}})
	if err != nil {
		return err
	}
	var page *report.Document
	r, err := a.Review(s.ctx)
	if err == nil && s.writes() {
		page, err = report.NewDocument(r)
	}
	if err = cmp.Or(err, s.finish(a.Warnings())); err != nil {
		return err
	}
	pageErr := atomicfile.Write(s.Output, page.WriteHTML)
	if s.wrote(pageErr); s.Figures != "" {
		s.wrote(saveFigures(s.Figures, page.Figures, append(a.Provenance().Files, s.config)))
	}
	show(s, r.Check, func(w io.Writer, check *audit.Check) error {
		line := strings.ToUpper(string(check.Verdict))
		if pageErr == nil {
			line += ": wrote " + s.Output
		}
		_, err := fmt.Fprintln(w, line)
		return err
	})
	return nil
}

func saveFigures(dir string, figures []report.Figure, inputs []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot write the figures: %w; choose another directory", err)
	}
	for _, f := range figures {
		for kind, content := range map[string][]byte{".png": f.PNG, ".svg": f.SVG} {
			t := target{path: filepath.Join(dir, f.Name+kind)}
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
