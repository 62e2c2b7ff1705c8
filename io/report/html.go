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
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// A Document is a review, or some saved results, laid out as one page, which needs no other file.
type Document struct {
	Figures []Figure

	review   *audit.Review // nil if the page is of saved results
	saved    []Saved
	series   []*shownSeries // those that are drawn
	undrawn  []string       // the names of the others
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
	Folded  bool // whether the list takes a click to open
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
	d := &Document{review: r}
	d.show(seriesOf(r.Result, accumulationsOf(r), []*audit.Section{r.Section}))
	d.addSeriesSections()

	d.startSection("depth", "Depth and time")
	d.noteOnlySeries()
	d.addDepthFigures(r.Section)

	d.startSection("maps", "Maps")
	d.noteOnlySeries()
	d.addContentMaps()
	d.addResidualMaps()
	d.addLeaks()

	d.startSection("files", "How the files were read")
	d.addInspection()

	return d, d.err
}

// addSeriesSections adds the sections that a review and a saved result both have.
func (d *Document) addSeriesSections() {
	d.startSection("drift", "Change and input")
	d.addBudgetCurves()

	if d.review != nil {
		d.startSection("budget", "Budget")
		d.addBudget()
	}

	d.startSection("series", "Means of the ocean")
	d.addSeriesMeans()

	d.startSection("anomalies", "Anomalies")
	d.addAnomalies()

	d.startSection("dedrifted", "Less the control's drift")
	d.addDedrifted()

	d.startSection("transport", "Northward transport")
	d.addNorthwardTransport()

	d.startSection("parts", "Regions and layers")
	d.addParts()
}

// noteOnlySeries says which series a section's figures are of, if the page overlays several.
func (d *Document) noteOnlySeries() {
	if len(d.leadingSeries()) > 1 {
		d.addNote(fmt.Sprintf("Only %s, which has the most records, is shown here. Choose another with --from.",
			d.review.Section.Source))
	}
}

// paths returns the paths of the run or of the saved results.
func (d *Document) paths() (paths []string) {
	if d.review != nil {
		return d.review.Paths
	}
	for _, saved := range d.saved {
		paths = append(paths, saved.Path)
	}
	return paths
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
	Style         template.CSS
	Verdict       string // or "saved", for a page that has none
	Run, Headline string
	Note          string
	Summary       []block
	Tiles         []verdictTile
	Lists         []block
	Warnings      []string
	Sections      []*section
	Footer        string
}

// view gathers what the page shows.
func (d *Document) view() pageView {
	view := pageView{
		Style:    template.CSS(pageStyle),
		Run:      describePaths(d.paths()),
		Sections: slices.DeleteFunc(slices.Clone(d.sections), func(s *section) bool { return len(s.Blocks) == 0 }),
	}
	if d.review == nil {
		view.Verdict, view.Headline, view.Note = "saved", "Budgets from "+plural(len(d.saved), "result"), savedLimits
		view.Warnings, view.Footer = d.savedWarnings(), "Drawn by "+version.String()
		return view
	}
	check := d.review.Check
	view.Verdict, view.Headline = string(check.Verdict), capitalised(verdictSentence(check))
	view.Warnings = d.review.Warnings
	view.Summary = summaryLists(check.Summary)
	for _, q := range check.Quantities {
		view.Tiles = append(view.Tiles, newVerdictTile(q, check.Summary))
	}
	view.Lists = []block{
		causesList(check, d.review.Location),
		{Heading: "What would decide it", Items: describeGaps(check.Missing())},
		{Heading: "Verdicts of the regions", Items: describeRegions(check)},
		{Heading: "Not checked", Items: check.NotChecked},
	}
	p := check.Provenance
	view.Footer = fmt.Sprintf("%s (%s); sum %s, back end %s", p.Program, p.Libraries, p.Sum, p.Backend)
	return view
}

// WriteHTML writes the page. It has no script, and holds its own figures.
func (d *Document) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"data": imageURL}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, d.view())
}

// imageURL returns a URL that holds a whole image. The format is the end of its media type.
func imageURL(format string, file []byte) template.URL {
	return template.URL("data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(file))
}
