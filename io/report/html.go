package report

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// A Document is a review laid out as one page, which needs no other file.
type Document struct {
	Figures []Figure

	review   *audit.Review
	sections []*section
	err      error // the first from a figure
}

type section struct {
	ID, Title string
	Blocks    []block
}

// A block is a paragraph, a note on what is absent, a list, a figure or a table.
type block struct {
	Text, Note string
	Heading    string // of the items
	Items      []string
	Figure     *Figure
	Table      *grid
	Span       string // how much of the page's width it takes: half, third, or "" for all
}

// NewDocument draws the figures of a review, and lays out its page.
func NewDocument(r *audit.Review) (*Document, error) {
	d := &Document{review: r}
	if r.Section == nil || r.ChangeMap == nil {
		return nil, errors.New("the review has no figures; make it with Audit.Review")
	}
	for _, part := range []struct {
		id, title string
		fill      func()
	}{
		{"drift", "Drift", d.drift}, {"budget", "Budget", d.budget}, {"parts", "Regions and layers", d.parts},
		{"depth", "Depth and time", d.depth}, {"maps", "Maps", d.maps}, {"files", "How the files were read", d.files},
	} {
		d.sections = append(d.sections, &section{ID: part.id, Title: part.title})
		part.fill()
	}
	return d, d.err
}

func (d *Document) add(b block) {
	s := d.sections[len(d.sections)-1]
	s.Blocks = append(s.Blocks, b)
}

func (d *Document) draw(name string, h *chart, caption string) {
	f, err := h.render(name)
	d.Figures, d.err = append(d.Figures, f), cmp.Or(d.err, err)
	b := block{Figure: &f, Text: caption}
	if h.width == narrow {
		b.Span = "half"
	}
	d.add(b)
}

// A tile is the verdict on one quantity.
type tile struct {
	Name          string
	Verdict       hsb.Verdict
	Figure, Units string
	Lines         []string
}

func newTile(q audit.QuantityCheck) tile {
	t, j := tile{Name: capital(q.Quantity), Verdict: q.Verdict}, cmp.Or(q.FirstFailure, q.Span)
	if j == nil || !j.Known() {
		t.Lines = []string{"These files give no residual."}
		return t
	}
	t.Figure, t.Units = short(j.Residual, 3), typeset(q.Units)
	lead := "Over the whole span of "
	if q.FirstFailure != nil {
		lead = "First fails in "
	}
	t.Lines = []string{
		fmt.Sprintf("uncertainty %s, tolerance %s", short(j.Uncertainty, 2), short(q.Tolerance, 2)),
		lead + j.Source + ",",
		strings.TrimPrefix(when(j.Interval), j.Source+", "),
	}
	return t
}

func headline(c *audit.Check) string {
	var names []string
	for _, q := range c.Quantities {
		if q.Verdict == c.Verdict {
			names = append(names, q.Quantity)
		}
	}
	subject := names[0] + " is"
	if last := len(names) - 1; last > 0 {
		subject = strings.Join(names[:last], ", ") + " and " + names[last] + " are"
	}
	return capital(fmt.Sprintf(map[hsb.Verdict]string{
		hsb.Pass: "%s conserved", hsb.Fail: "%s not conserved", hsb.Undecided: "these files cannot show whether %s conserved",
	}[c.Verdict], subject))
}

// WriteHTML writes the page. It has no script, and holds its own figures.
func (d *Document) WriteHTML(w io.Writer) error {
	c := d.review.Check
	view := struct {
		*audit.Review
		Style           template.CSS
		Run, Headline   string
		Tiles           []tile
		Causes, Missing block
		Sections        []*section
	}{
		Review: d.review, Style: template.CSS(pageStyle), Run: listOf(d.review.Paths), Headline: headline(c), Sections: d.sections,
		Causes: block{Heading: "Likely causes", Items: c.Causes}, Missing: block{Heading: "What would decide it"},
	}
	for _, q := range c.Quantities {
		view.Tiles, view.Missing.Items = append(view.Tiles, newTile(q)), withGaps(view.Missing.Items, q.Missing)
	}
	if c.Verdict == hsb.Fail && len(c.Causes) == 0 {
		view.Causes.Items = []string{"The residual matches no flux term or known fault. hsbdiag compare, against a good run, finds the cells that differ."}
	}
	if leaks := d.review.Location.Leaks; len(leaks) > 0 {
		view.Causes.Items = append([]string{capital(describeLeak(leaks[0])) + "."}, view.Causes.Items...)
		if c.Verdict != hsb.Fail {
			view.Causes.Heading = "The totals do not fail, but some columns do"
		}
	}
	t, err := template.New("page").Funcs(template.FuncMap{"data": func(kind string, file []byte) template.URL {
		return template.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(file))
	}}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, view)
}

// listOf names the first few of some paths.
func listOf(paths []string) string {
	const most = 3
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}
