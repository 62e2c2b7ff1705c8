package assemble

import (
	"regexp"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Catalog is the formats and the models that a run may be in.
type Catalog struct {
	// Formats are tried in order. The first is also used for a named file that none claims.
	Formats []store.Format
	// Models are asked in order. The last should claim any files.
	Models []*Model
}

// A Model is what is particular to one ocean model. It holds nothing of any one run.
// Detect, Names, Constants, Advice and Mesh are enough for contents. A verdict also needs Setup.
type Model struct {
	// Detect reports whether the files are this model's. Only their headers have been read,
	// with the global attributes that Headers lists.
	Detect func(in *Input) bool

	// Files and Headers apply to every file, since they are used before the model is known.
	Files   FileRules
	Headers HeaderRules

	Further     []ocean.Quantity      // any quantities beyond heat, salt and volume
	Names       []Row                 // terms are added up in this order
	Conventions map[string]Convention // by the name of a variable
	Processes   []Process
	Constants   hsb.Constants // for a run that does not give its own
	Advice      ocean.Advice
	Faults      []ocean.Fault
	// Ice says how sea ice shows among the processes. Its fields and fluxes are rows of Names.
	Ice IceRules
	// PassiveProcess is the process that a run with passive tracers has, or "".
	PassiveProcess string
	Trends         []TrendRow

	// Longitudes and Latitudes name the positions of the centres of the columns.
	Longitudes, Latitudes []string

	// Setup adds what the model's own files say to in.Setup. Unless it or the settings say
	// which processes the run had (ProcessesKnown), every verdict is undecided.
	Setup func(in *Input) error
	// Prepare may be nil. It is called once the constants are known, to fit the datasets and the table of
	// names to the setup. It may read fields.
	Prepare func(in *Input) error

	// SharesFluxes says that the user arranges the variables in streams, so that the fluxes of one series may lie
	// in the files of another, and at other times than its states.
	SharesFluxes bool

	// ClosesLinearSurface says that the model writes what crosses z = 0 under a linear free surface.
	// See [ocean.Series.HasFixedCells].
	ClosesLinearSurface bool

	// MarkNests may be nil. It sets the Nest of each dataset. Setup is then called once for each grid.
	MarkNests func(in *Input)
	// IsInput may be nil. It reports whether the setup or a file's name shows that the model read
	// the file, and did not write it. Such a file does no harm if it cannot be read.
	IsInput func(in *Input, stem string) bool
	// Sort says what a dataset is for. The reason is only needed for one that is [Skipped].
	// It is also called before Setup, when in.Setup is still empty.
	Sort func(in *Input, d *Dataset) (use Use, reason string)
	// Restarts groups the datasets that Sort took for restarts. It sets Read in each stream.
	// It is required if Sort may return [AsRestart].
	Restarts func(in *Input, sets []*Dataset) []*Stream

	// Mesh returns the mesh of a series. With a nil sample it returns the best mesh among
	// the files, or nil if there is none.
	Mesh func(in *Input, sample *SeriesSample) (*ocean.Mesh, error)
	// Copies sets the Topology and Interior of a mesh, and says how it found them.
	// If it is nil, only the settings can say that some columns are copies.
	Copies func(d *MeshDraft) (how string, err error)

	// Sampling may overrule the labels of an output series. It returns "" if it does not.
	Sampling func(o *Output) (sampling ocean.Sampling, how string)
	// Output checks and adjusts an output series, once it has its tracers and its mesh.
	Output func(o *Output) error
	// Complete may be nil. It has the last word on an output series, once that has its terms.
	Complete func(o *Output) error

	// Totals may be nil. It returns a stream of the totals that the model has summed itself, or nil.
	Totals func(in *Input) *Stream

	// AdjustTerms may be nil. It sets the TermGaps of restarts that take their terms from output.
	AdjustTerms func(o *Output)
	// Rim may be nil. It returns the columns that the run's open edges set, and says how it found them.
	Rim func(in *Input, m *ocean.Mesh) (rim *domain.Mask, how string, err error)
	// Request returns the output that would close the budget. It is called last.
	Request func(in *Input) ocean.Request
}

// FileRules says what the name of a file shows, before the file is opened. Any of them may be nil.
type FileRules struct {
	// Mesh matches the files that may hold a mesh. They are opened even if only their neighbours are named.
	Mesh *regexp.Regexp
	// Restart matches restarts. One in each directory is opened, for what it says of the setup.
	Restart *regexp.Regexp
	// Dump matches states that the model writes at its start or when it crashes. They are no series.
	Dump *regexp.Regexp
	// Input takes the stem of a file's name, and reports whether the model is likely to have read that file. A folder
	// whose only states are such files is searched downward.
	Input func(stem string) bool
	// Subfolders returns the folders within one that hold a part of the same job's files, and are read with it.
	Subfolders func(folder string, listings *Listings) []string

	// MeshPart takes the stem of a file's name. If the file may be one part of a mesh, it returns
	// what all the parts of that mesh have in common.
	MeshPart func(stem string) (mesh string, isPart bool)
}

// HeaderRules says what to keep of a file's header, beside the variables in the table of names.
type HeaderRules struct {
	WithLevels, Flat []string // further fields, with and without a vertical axis
	Lists            []string // scalars and short lists, whose values are read with the header
	Totals           []string // variables that have one number for each time
	Attrs            []string // global attributes
	SameInAllTiles   []string // lists on which the files of all ranks must agree
	OfIce            []string // further fields, which may have levels, and are kept only if sea ice is asked for

	Dialect field.Dialect
	// Restate may be nil. It is called first, and may return a view of the file in the usual names and conventions.
	Restate func(file *store.Dataset) (*store.Dataset, error)

	// Examine may be nil. It is called once the variables with known names are in the header.
	Examine func(h *Header, file *store.Dataset)
	// Passive may be nil. It returns the variable of each passive tracer that the file shows itself to hold.
	Passive func(h *Header, file *store.Dataset) map[string]*store.Var
	// Place may be nil. It is called last, and makes the variables tiles if the file is one rank's.
	Place func(h *Header, file *store.Dataset) error
}

// A Process is something in a model that adds to a budget, and can be switched on or off.
type Process struct {
	Name string // its key in the settings
	// Opens names the quantities for which the model writes no term of the process.
	Opens []string
	// OpensFamilies lists the families of quantities of which that holds too.
	OpensFamilies []ocean.Family
	// Lateral says that the process acts through the sides of the ocean.
	Lateral bool
	// OnlyOutput says that the model's own budget does count the process, so that it leaves restarts closed.
	OnlyOutput bool
	// BypassesTransports says that the process moves the tracers sideways, but is in none of their transports.
	BypassesTransports bool
	// SpoilsTransports names the quantities whose transports do not close the columns if the run has the process.
	SpoilsTransports []string

	// Effect may say what the process does to the budget, as the rest of a sentence about it.
	Effect string
}

// A Use is what a dataset is for.
type Use int

// The uses.
const (
	AsOutput Use = iota
	AsRestart
	AsMesh // and for nothing else
	AsPart // of a restart, such as its sea ice
	Skipped
)

// A SeriesSample is what a series shows of itself, for its mesh to be found.
type SeriesSample struct {
	Stream      *Stream
	Set         *Dataset // that holds its first state
	First, Last *ocean.State
}

// Variable returns the first tracer of the first state.
func (s *SeriesSample) Variable() *field.Variable { return s.First.FirstTracer().Var }
