package ocean

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Run is all that was found of a model's run, and the resources that reading it takes.
type Run struct {
	Quantities Quantities
	Series     []*Series // the restarts first, and then the others by name
	Meshes     []*Mesh   // those that the series use or, with no series, the best that was found
	// NoSeries is nil if there is a series. Otherwise it is the error for work that needs one.
	NoSeries error
	// Regions lays the regions of the settings on a mesh, and reads any file of them.
	Regions func(m *Mesh) ([]Region, error)

	// Trends may be nil. It finds the model's trends. Few commands need them, so a fault in their files shows here.
	Trends func() ([]*TrendSet, error)

	Constants hsb.Constants
	Scheme    Scheme

	// ConservesMass says that the model is not Boussinesq. Its thicknesses are then masses divided by rho0,
	// and so is the volume that its budget counts.
	ConservesMass bool
	// RoundValuesAreExact is the user's word that values which only look rounded are the model's own.
	RoundValuesAreExact bool
	LastStep            int               // the step that the model was set to run to, or 0
	JobStarts           []int             // the last step before each job, where that is known
	Processes           map[string]string // the active processes, each with the switch that turns it on

	Advice  Advice
	Faults  []Fault
	Request Request

	Choices  Choices // that hold for the whole run
	Skipped  Choices // the files that are no series and that no series needs, each with the reason
	Warnings Warnings
	Files    []string // all that were read
	// NotChecked names what lies among the files but is outside the verdict, such as a nest or a
	// second experiment. Each text says what it is, and how to check it.
	NotChecked []string
	// These are such texts for the passive tracers, or "".
	TracersNotSummed, TracersNotJudged string
	// Nests holds such a text for each further grid, under the prefix of its files, for use if it cannot be judged.
	Nests map[string]string

	Comm    mpp.Comm // the MPI ranks that share the work
	Threads int
	Memory  *memory.Account
	Pool    *store.Pool // the open files
}

// Close closes the files that reading the run has left open.
func (r *Run) Close() { r.Pool.Close() }

// NewReader returns a reader for values that every rank needs. One rank reads them for all.
func (r *Run) NewReader() *field.Reader { return &field.Reader{Comm: r.Comm, Threads: r.Threads} }

// PlaneBytes is the size of one column of a plane of float64.
const PlaneBytes = 8

// Reserve sets some bytes aside for each column of a mesh. If they do not fit on some rank, all
// get an error. That offers to do without an option, unless the option is "".
func (r *Run) Reserve(m *Mesh, bytesPerColumn int, option string) error {
	err := r.Memory.Reserve(bytesPerColumn * m.Columns())
	if err != nil {
		remedy := "give the job more"
		if option != "" {
			remedy += ", or do without " + option
		}
		err = fmt.Errorf("%s: this work on its grid of %v %w; %s", m.Name, m.Grid, err, remedy)
	}
	return team.Agree(r.Comm, err)
}

// A Scheme is a model's way of stepping in time. It is "" if nothing says which.
type Scheme string

// The schemes.
const (
	RK3      Scheme = "rk3"
	Leapfrog Scheme = "leapfrog"
)

// A Choice is a decision about how to read a run, with its grounds.
type Choice struct {
	What, How string
}

// Choices is a list of decisions, in the order in which they were made.
type Choices []Choice

// Add records a decision. The format and its arguments say how it was made.
func (c *Choices) Add(what, format string, args ...any) {
	*c = append(*c, Choice{what, fmt.Sprintf(format, args...)})
}

// Warnings is a list of texts, each of which is there once.
type Warnings []string

// Add records a warning, unless the list has it already.
func (w *Warnings) Add(format string, args ...any) {
	*w = AppendNew(*w, fmt.Sprintf(format, args...))
}

// AppendNew appends those of some values that a list does not have yet.
func AppendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// A Request is the output to ask of a model, so that its budget can be closed.
type Request struct {
	Version string // of the model, or "" if it is not known
	Files   []RequestedFile
	Notes   []string // what the request alone cannot see to

	// Lines is nil if Files is the request. Otherwise it returns lines for the file that LinesFile names.
	Lines     func(withTransports bool) []string
	LinesFile string
}

// A RequestedFile is one file of a request.
type RequestedFile struct {
	ID, Suffix, Frequency string
	Fields                []RequestedField
}

// A RequestedField is one field of a request.
type RequestedField struct {
	ID, Operation string
}
