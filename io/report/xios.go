package report

import (
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// Request writes a block for NEMO's file_def_nemo-oce.xml.
func Request(w io.Writer, r *audit.Request) error {
	var p textPage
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
