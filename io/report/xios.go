package report

import (
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// Request writes a block for NEMO's file_def_nemo-oce.xml, or else the lines for another model's own file.
func Request(w io.Writer, r *audit.Request) error {
	var p textPage
	if r.Lines != nil {
		p.line("# Put this in %s.", r.Lines.File)
		p.lines(r.Lines)
		return p.flush(w)
	}
	p.line("<!--")
	p.line("  Put this inside <file_definition>. Any output_freq will do, if all the files have the same.")
	for _, note := range r.Notes {
		p.paragraph("  ", "    ", strings.ReplaceAll(note, "--", "- -"))
	}
	p.line("-->")
	p.line(`<file_group id="hsbdiag" enabled=".TRUE.">`)
	for _, f := range r.Files {
		p.line(`  <file id="%s" name_suffix="%s" output_freq="%s">`, f.ID, f.Suffix, f.Frequency)
		for _, field := range f.Fields {
			p.line(`    <field field_ref="%s" operation="%s" prec="8"/>`, field.ID, field.Operation)
		}
		p.line(`  </file>`)
	}
	p.line(`</file_group>`)
	return p.flush(w)
}

func (p *textPage) lines(request *audit.Lines) {
	for _, text := range request.Text {
		p.line("%s", text)
	}
}

// request adds the lines that ask a model for the output that would decide. They may be nil.
func (p *textPage) request(request *audit.Lines) {
	if request != nil {
		p.blankLine()
		p.line("to get the output that closes the budget, put this in %s:", request.File)
		p.lines(request)
	}
}
