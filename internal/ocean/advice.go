package ocean

// Advice is the words with which messages speak of one model, and tell its user what to do.
// A model's package starts from [PlainAdvice], and replaces what it can say better.
type Advice struct {
	// These are names, each of which is put into a sentence.

	Model         string // as the subject of a sentence
	Parameters    string // the file that holds the model's switches, with no article
	Log           string // the file that the model prints to
	LastStep      string // the parameter that says where the run ends
	LinearSurface string // the model's word for a linear free surface
	RestThickness string // what a mesh needs for its levels to have depths
	Positions     string // the variables of a mesh that give longitude and latitude
	Restart       string // what a restart is, and how it is recognised
	StateFiles    string // the output files that hold the tracers
	MeshFiles     string // the files that hold a mesh
	Areas         string // the variables that give the area of a cell
	Thicknesses   string // the variables that give its thickness

	DefaultConstant string // where a constant comes from that the run does not give

	// UsesArchiveNames says that a variable is spoken of by its name in CMIP, and not by the model's own.
	UsesArchiveNames bool

	// These are remarks, which may be "".

	HaloHint     string // on a field that is two columns wider or narrower than its mesh
	SignHint     string // on a flux whose sign is not clear
	TrendsCaveat string // on why the trends do not add up to the change, with the model as its subject

	// These are remedies.

	AddToOutput         string // a format, which takes the name of a flux
	WriteMesh           string
	UseNonlinearSurface string
	WriteSnapshots      string
	AlignSnapshots      string
	WriteFloat64        string // for the states
	WriteAllFloat64     string // for the states, the fluxes and the transports
	AvoidEarlyStates    string
	WriteTransports     string // for a quantity that has none, where others have
	MendTransports      string
	WriteTrends         string

	// These are whole gaps.

	UnknownProcesses Gap // nothing says which processes the run had
	NoTransports     Gap // no series has transports
	BudgetLapsed     Gap // a restart has no budget, though others have; Why is filled in with the file
}

// PlainAdvice returns advice that suits any model.
func PlainAdvice() Advice {
	return Advice{
		Model:         "the model",
		Parameters:    "parameter file",
		Log:           "log",
		LastStep:      "its last step",
		LinearSurface: "fixed cells",
		RestThickness: "cell thicknesses",
		Positions:     "longitude and latitude",
		Restart:       "restart",
		StateFiles:    "output files",
		MeshFiles:     "a file of fixed fields",
		Areas:         "areacello",
		Thicknesses:   "thkcello or volcello",

		DefaultConstant: "a default, not the run's own",

		AddToOutput:         "add %s to the output, as a time mean",
		WriteMesh:           "have the model write it",
		UseNonlinearSurface: "use a nonlinear one",
		WriteSnapshots:      "write snapshots of the tracers, the cell thicknesses and the sea level",
		AlignSnapshots:      "write the snapshots at the times at which the means start and end",
		WriteFloat64:        "write them as float64",
		WriteAllFloat64:     "write them all as float64",
		AvoidEarlyStates:    "check restarts or, if the run used RK3, say so in the settings (time-scheme: rk3)",
		WriteTransports:     "write them",
		WriteTrends:         "write them, or leave out --trends",
		MendTransports:      "write the same fluxes that the model uses to step the tracers",

		UnknownProcesses: Gap{
			Term: "processes", Why: "nothing says which fluxes the run had",
			Remedy: "list the processes in the settings (processes: {NAME: false})",
		},
		NoTransports: Gap{
			Term: "transports", Certain: true, Why: "no series of two or more records has lateral transports",
			Remedy: "write them",
		},
		BudgetLapsed: Gap{Term: "budget", Certain: true, Remedy: "keep the model's budget on for the whole run"},
	}
}

// ForArchive returns the advice for the user of an archive, who has no parameter files and cannot run the model again.
func (a Advice) ForArchive() Advice {
	const loosen = "the archive has nothing more exact, so choose a tolerance above the bound (as with --heat-tol)"
	plain := PlainAdvice()
	a.Parameters, a.Log, a.MeshFiles = "model's documentation", "model's documentation", "the Ofx files"
	a.Areas, a.Thicknesses, a.DefaultConstant = plain.Areas, plain.Thicknesses, plain.DefaultConstant
	a.WriteMesh = "download areacello for this model and grid"
	a.WriteSnapshots, a.WriteFloat64, a.WriteAllFloat64 = loosen, loosen, loosen
	a.AddToOutput = "download %s, if the archive has it"
	a.UnknownProcesses = Gap{
		Term: "processes", Why: "an archive does not say which fluxes the model had",
		Remedy: "if the files hold all of them, say so in the settings (processes: {runoff: false})",
	}
	a.NoTransports.Remedy = "an archive lacks them, so use run --latitudes for the implied transport"
	a.UsesArchiveNames = true
	return a
}
