package demo

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// A Summary says what a run was, and what its embedded budget found.
type Summary struct {
	Directory  string             `json:"directory"`
	Size       string             `json:"size"`
	WetCells   int                `json:"wet_cells"`
	Steps      int                `json:"steps"`
	Records    int                `json:"records"`
	Files      Files              `json:"files"`
	Verdict    hsb.Verdict        `json:"verdict"`
	Quantities []Balance          `json:"quantities"`
	Drift      map[string]float64 `json:"drift"` // NEMO's bg* outputs
	Leak       *Leak              `json:"leak,omitempty"`
	Warnings   []string           `json:"warnings"`
}

// A Balance is the budget of one quantity over the whole run.
type Balance struct {
	Quantity string      `json:"quantity"`
	Units    string      `json:"units"`
	Input    float64     `json:"input"`
	Residual float64     `json:"residual"`
	Verdict  hsb.Verdict `json:"verdict"` // the verdict at the default tolerance
}

// A Leak is the heat that was added on purpose, between the state after StartStep and
// the state after EndStep.
type Leak struct {
	Flux      float64  `json:"flux_W_m2"`
	StartStep int      `json:"start_step"`
	EndStep   int      `json:"end_step"`
	Columns   []Column `json:"columns"`
}

// A Column is counted from 1, as in the files.
type Column struct {
	I int `json:"i"`
	J int `json:"j"`
}

func summarise(dir string, o *Options, ocean *Ocean, ledger hsb.Ledger) *Summary {
	s := &Summary{
		Directory: dir,
		Size:      o.Size.String(),
		WetCells:  ocean.Mask.Count(),
		Steps:     o.totalSteps(),
		Records:   o.Records,
		Files:     o.Files,
		Verdict:   hsb.Pass,
		Drift:     maps.Collect(ledger.Drift().All()),
		Warnings:  []string{},
	}
	totals := ledger.Inputs
	input := ledger.Rates(totals.Heat, totals.Salt, totals.Volume, ledger.Now.Area.Hi, ledger.Elapsed)
	residual := ledger.Residual()
	tolerance := hsb.DefaultTolerance()
	s.addBalance("heat", "W/m2", input.Heat, residual.Heat, tolerance.Heat)
	s.addBalance("salt", "g/m2/s", input.Salt, residual.Salt, tolerance.Salt)
	s.addBalance("volume", "mm/yr", input.Volume, residual.Volume, tolerance.Volume)
	if o.Leak {
		s.Leak = describeLeak(o, ocean)
	}
	return s
}

// addBalance judges one quantity. The summary's verdict is the worst of its quantities'.
func (s *Summary) addBalance(quantity, units string, input, residual, tolerance float64) {
	verdict := hsb.Judge(residual, 0, tolerance)
	balance := Balance{Quantity: quantity, Units: units, Input: input, Residual: residual, Verdict: verdict}
	s.Quantities = append(s.Quantities, balance)
	s.Verdict = s.Verdict.Worse(verdict)
}

func describeLeak(o *Options, ocean *Ocean) *Leak {
	first, last := o.leakSteps()
	leak := &Leak{Flux: LeakFlux, StartStep: first - 1, EndStep: last}
	for c, flux := range ocean.Leak.Data {
		if flux != 0 {
			leak.Columns = append(leak.Columns, Column{I: c%o.Size.Nx + 1, J: c/o.Size.Nx + 1})
		}
	}
	return leak
}

// corners returns the south-west and north-east corners of the box that holds the leak.
func (l *Leak) corners() (low, high Column) {
	low, high = l.Columns[0], l.Columns[0]
	for _, c := range l.Columns {
		low = Column{I: min(low.I, c.I), J: min(low.J, c.J)}
		high = Column{I: max(high.I, c.I), J: max(high.J, c.J)}
	}
	return low, high
}

// commandsToTry lists the commands that can read each choice of files.
var commandsToTry = map[Files][]string{
	Contents: {"run"},
	Budget:   {"run", "check"},
	All:      {"run", "check", "locate"},
}

// WriteSummary shows a summary as text, with the commands to try next.
func WriteSummary(w io.Writer, s *Summary) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s, %d wet cells, days 1 to %d\n", s.Directory, s.Size, s.WetCells, s.Steps)
	if leak := s.Leak; leak != nil {
		low, high := leak.corners()
		fmt.Fprintf(&b, "planted: a leak of %g W/m2 within i=%d..%d, j=%d..%d, in steps %d to %d\n",
			leak.Flux, low.I, high.I, low.J, high.J, leak.StartStep+1, leak.EndStep)
	}
	fmt.Fprintf(&b, "\n%-17s %10s %10s\n", "embedded budget", "input", "residual")
	for _, q := range s.Quantities {
		fmt.Fprintf(&b, "  %-7s %-7s %10.4g %10.3g  %s\n", q.Quantity, q.Units, q.Input, q.Residual, q.Verdict)
	}
	b.WriteString("\ntry:\n")
	for _, command := range commandsToTry[s.Files] {
		fmt.Fprintf(&b, "  hsbdiag %s %s\n", command, shellWord(s.Directory))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

var plainWord = regexp.MustCompile(`^[\w./+-]+$`)

// shellWord quotes a path if a shell would need that.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
