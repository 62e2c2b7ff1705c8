package audit

import "slices"

// A Request is the output to ask of XIOS, so that a run's budget can be closed.
type Request struct {
	Version string        `json:"nemo_version,omitempty"`
	Files   []RequestFile `json:"files"`
	// Lines is nil unless the model has no XIOS. It then takes the place of Files.
	Lines *Lines `json:"request,omitempty"`

	// Notes are what the request alone cannot see to.
	Notes      []string   `json:"notes"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// Lines are the text with which one of a model's parameter files asks for the output that closes the budget.
type Lines struct {
	File string   `json:"file"`
	Text []string `json:"lines"`
}

// requestedLines returns nil for a model whose output is not asked for in that way.
func (a *Audit) requestedLines(withTransports bool) *Lines {
	asked := a.run.Request
	if asked.Lines == nil {
		return nil
	}
	return &Lines{File: asked.LinesFile, Text: asked.Lines(withTransports)}
}

// A RequestFile is one file of a request.
type RequestFile struct {
	ID        string         `json:"id"`
	Suffix    string         `json:"suffix"`
	Frequency string         `json:"frequency"`
	Fields    []RequestField `json:"fields"`
}

// A RequestField is one field of a request. It is to be written as float64.
type RequestField struct {
	ID        string `json:"id"`
	Operation string `json:"operation"`
}

// Request returns the output to ask for, which depends on the run's version and switches.
func (a *Audit) Request() *Request {
	asked := a.run.Request
	r := &Request{
		Version: asked.Version, Notes: slices.Clone(asked.Notes), Warnings: a.Warnings(), Provenance: a.Provenance(),
	}
	r.Lines = a.requestedLines(a.settings.Transports)
	for _, f := range asked.Files {
		file := RequestFile{ID: f.ID, Suffix: f.Suffix, Frequency: f.Frequency}
		for _, requested := range f.Fields {
			file.Fields = append(file.Fields, RequestField{ID: requested.ID, Operation: requested.Operation})
		}
		r.Files = append(r.Files, file)
	}
	return r
}
