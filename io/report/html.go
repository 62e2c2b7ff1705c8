package report

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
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
	columns  audit.Columns // the columns of the review's result
	sections []*section
	err      error // the first error in drawing a figure
}

// A section is one titled part of the page.
type section struct {
	ID, Title string
	Blocks    []block
}

// A block is one of these: a figure, a table, a note, a paragraph or a list.
type block struct {
	Figure  *Figure
	Table   *htmlTable
	Note    string // says what is absent
	Text    string // the paragraph, or the figure's caption
	Heading string // the heading of the list
	Items   []string
	Width   blockWidth
}

// A blockWidth is the CSS class that says how much of the page's width a block takes.
// The zero value takes all of it.
type blockWidth string

const (
	halfWidth  blockWidth = "half"
	thirdWidth blockWidth = "third"
)

// NewDocument draws the figures of a review, and lays out its page.
func NewDocument(r *audit.Review) (*Document, error) {
	if r.Check == nil || r.Result == nil || r.Inspection == nil || r.Location == nil ||
		r.Section == nil || r.ChangeMap == nil {
		return nil, errors.New("the review has no figures, or lacks some other part; make it with Audit.Review")
	}
	d := &Document{review: r, columns: r.Result.Columns()}

	d.startSection("drift", "Drift")
	d.addDrifts()

	d.startSection("budget", "Budget")
	d.addBudget()

	d.startSection("parts", "Regions and layers")
	d.addParts()

	d.startSection("depth", "Depth and time")
	d.addDepthFigures()

	d.startSection("maps", "Maps")
	d.addContentMaps()
	d.addResidualMaps()
	d.addLeaks()

	d.startSection("files", "How the files were read")
	d.addInspection()

	return d, d.err
}

func (d *Document) startSection(id, title string) {
	d.sections = append(d.sections, &section{ID: id, Title: title})
}

// add puts a block at the end of the last section.
func (d *Document) add(b block) {
	s := d.sections[len(d.sections)-1]
	s.Blocks = append(s.Blocks, b)
}

// addNote adds some sentences as one note. If there are none, it adds nothing.
func (d *Document) addNote(sentences ...string) {
	if len(sentences) > 0 {
		d.add(block{Note: strings.Join(sentences, " ")})
	}
}

// addFigure draws a chart, and adds it to the page and to the list of figures.
func (d *Document) addFigure(name string, ch *chart, caption string) {
	figure, err := ch.render(d.figureName(name))
	if d.err == nil {
		d.err = err
	}
	d.Figures = append(d.Figures, figure)
	b := block{Figure: &figure, Text: caption}
	if ch.width == narrow {
		b.Width = halfWidth
	}
	d.add(b)
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// figureName makes a name that is safe for a file and that no other figure has, even if
// case is ignored. The wanted name may hold that of a quantity, which a user can choose.
func (d *Document) figureName(wanted string) string {
	stem := unsafeInFileName.ReplaceAllString(wanted, "_")
	name := stem
	hasName := func(f Figure) bool { return strings.EqualFold(f.Name, name) }
	for n := 2; slices.ContainsFunc(d.Figures, hasName); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// A pageView is what the page's template reads.
type pageView struct {
	*audit.Review
	Style           template.CSS
	Run, Headline   string
	Tiles           []verdictTile
	Causes, Missing block
	NotChecked      block
	Sections        []*section
}

// WriteHTML writes the page. It has no script, and holds its own figures.
func (d *Document) WriteHTML(w io.Writer) error {
	check := d.review.Check
	view := pageView{
		Review:     d.review,
		Style:      template.CSS(pageStyle),
		Run:        describePaths(d.review.Paths),
		Headline:   headline(check),
		Causes:     causesList(check, d.review.Location),
		Missing:    block{Heading: "What would decide it", Items: describeGaps(allGaps(check))},
		NotChecked: block{Heading: "Not checked", Items: check.NotChecked},
		Sections:   d.sections,
	}
	for _, q := range check.Quantities {
		view.Tiles = append(view.Tiles, newVerdictTile(q))
	}
	page, err := template.New("page").Funcs(template.FuncMap{"data": imageURL}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, view)
}

// imageURL returns a URL that holds a whole image. The format is the end of its media type.
func imageURL(format string, file []byte) template.URL {
	return template.URL("data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(file))
}
