package demo

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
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
	Verdict  hsb.Verdict `json:"verdict"` // at the default tolerance
}

// A Leak is the heat that was planted, from the state after StartStep to the state
// after EndStep.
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

func summarise(dir string, o *Options, ocean *Ocean, l hsb.Ledger) *Summary {
	s := &Summary{
		Directory: dir, Size: o.Size.String(), WetCells: ocean.Mask.Count(), Steps: o.Records * o.Steps, Records: o.Records, Files: o.Files,
		Verdict: hsb.Pass, Drift: maps.Collect(l.Drift().All()), Warnings: []string{},
	}
	add := func(quantity, units string, input, residual, tolerance float64) {
		verdict := hsb.Judge(residual, 0, tolerance)
		s.Quantities, s.Verdict = append(s.Quantities, Balance{quantity, units, input, residual, verdict}), s.Verdict.Worse(verdict)
	}
	input, residual, tolerance := l.Rates(l.Inputs.Heat, l.Inputs.Salt, l.Inputs.Volume, l.Now.Area.Hi, l.Elapsed), l.Residual(), hsb.DefaultTolerance()
	add("heat", "W/m2", input.Heat, residual.Heat, tolerance.Heat)
	add("salt", "g/m2/s", input.Salt, residual.Salt, tolerance.Salt)
	add("volume", "mm/yr", input.Volume, residual.Volume, tolerance.Volume)

	if o.Leak {
		first, last := o.leakSteps()
		s.Leak = &Leak{Flux: LeakFlux, StartStep: first - 1, EndStep: last}
		for c, flux := range ocean.Leak.Data {
			if flux != 0 {
				s.Leak.Columns = append(s.Leak.Columns, Column{c%o.Size.Nx + 1, c/o.Size.Nx + 1})
			}
		}
	}
	return s
}

// WriteSummary shows a summary as text, with the commands to try next.
func WriteSummary(w io.Writer, s *Summary) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s, %d wet cells, days 1 to %d\n", s.Directory, s.Size, s.WetCells, s.Steps)
	if l := s.Leak; l != nil {
		box := domain.Box{I0: l.Columns[0].I, J0: l.Columns[0].J}
		for _, c := range l.Columns {
			box = domain.Box{I0: min(box.I0, c.I), I1: max(box.I1, c.I), J0: box.J0, J1: c.J}
		}
		fmt.Fprintf(&b, "planted: a leak of %g W/m2 within i=%d..%d, j=%d..%d, in steps %d to %d\n", l.Flux, box.I0, box.I1, box.J0, box.J1, l.StartStep+1, l.EndStep)
	}
	fmt.Fprintf(&b, "\n%-17s %10s %10s\n", "embedded budget", "input", "residual")
	for _, q := range s.Quantities {
		fmt.Fprintf(&b, "  %-7s %-7s %10.4g %10.3g  %s\n", q.Quantity, q.Units, q.Input, q.Residual, q.Verdict)
	}
	b.WriteString("\ntry:\n")
	for _, command := range map[Files][]string{Contents: {"run"}, Budget: {"run", "check"}, All: {"run", "check", "locate"}}[s.Files] {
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
