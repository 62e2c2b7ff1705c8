package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A Request is the XIOS output that would let a run's budget close.
type Request struct {
	Version string        `json:"nemo_version,omitempty"`
	Files   []RequestFile `json:"files"`
	// Notes are what the request alone cannot see to.
	Notes      []string   `json:"notes"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// A RequestFile is one file of a request.
type RequestFile struct {
	ID        string         `json:"id"` // NEMO names only the files whose ids are file and a number, in 3.6 up to 99
	Suffix    string         `json:"suffix"`
	Frequency string         `json:"frequency"`
	Fields    []RequestField `json:"fields"`
}

// A RequestField is one field of a request, to be written as float64.
type RequestField struct {
	ID        string `json:"id"`
	Operation string `json:"operation"`
}

// Request returns the output to ask of XIOS, for this run's version and switches.
func (a *Audit) Request() *Request {
	c := a.run.Model
	r := &Request{Version: c.Version, Warnings: a.Warnings(), Provenance: a.Provenance()}
	file := func(suffix, operation string, ids ...string) *RequestFile {
		r.Files = append(r.Files, RequestFile{ID: fmt.Sprint("file", 91+len(r.Files)), Suffix: suffix, Frequency: cmp.Or(c.Frequency, "1d")})
		f := &r.Files[len(r.Files)-1]
		for _, id := range ids {
			f.Fields = append(f.Fields, RequestField{id, operation})
		}
		return f
	}
	note := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }

	states := file("_budget_T", "instant", "toce", "soce", "e3t", "ssh")
	for _, id := range c.Fluxes {
		states.Fields = append(states.Fields, RequestField{id, cmp.Or(map[string]string{"hfgeou": "once"}[id], "average")})
	}
	note("Keep ln_mskland = .false.: it blanks the columns under ice shelves.")
	if a.settings.Transports {
		file("_budget_U", "average", c.Transports[model.East]...)
		file("_budget_V", "average", c.Transports[model.North]...)
		if c.Version == "5.0" {
			note("NEMO 5.0 never writes the diffusive transports, and with RK3 and FCT its advective ones are from an early stage. " +
				"Both must be mended in the model before hsbdiag locate can use them.")
		}
	}

	if c.Version == "5.0" || c.Version == "" {
		file("_budget_scalar", "instant", "bgtemper")
		note("From NEMO 5.0, asking for bgtemper turns on the model's own budget, so that restarts can be checked too.")
	} else {
		note("Set ln_diahsb = .true. in namhsb, so that restarts can be checked too.")
	}
	if a.run.Scheme != model.RK3 {
		note("With leapfrog, snapshots are one step early, so only the restarts close to round-off.")
	}
	if c.Linear {
		note("A linear free surface does not conserve heat or salt, whatever is written.")
	}
	if !c.Known {
		note("No namelist was found, so the fluxes of rivers, ice shelves and geothermal heating are here only if the run writes them already.")
	}
	if c.Unavailable != nil {
		note("NEMO %s cannot write %s, so only the restarts can close.", c.Version, strings.Join(c.Unavailable, " or "))
	}
	for _, gap := range c.Open {
		note("The budget stays open: %s.", gap.Why)
	}
	return r
}
