package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const description = `Compute the heat, salt and volume budgets of a NEMO-like ocean model from its files,
and check that they close.

These words appear in what it prints:

	series     one stream of output files, or the restarts of a run
	record     one time of a series
	residual   the change in the ocean's content, minus what the fluxes added
	leak       a gain or a loss that no flux explains

Examples:

	hsbdiag demo leaky --leak
	hsbdiag run leaky
	hsbdiag check leaky --junit budget.xml
	hsbdiag locate leaky
	hsbdiag report leaky -o report.html`

// verdictExitCodes is for the help of the commands that give a verdict.
const verdictExitCodes = "The exit code is 0 for PASS, 1 for FAIL, 2 for bad input and 3 for UNDECIDED. " +
	"UNDECIDED means that the files lack something, or are not precise enough for the tolerance.\n\n"

// longHelp holds the help texts that are too long for a struct's tag. A tag names one as ${name}.
var longHelp = kong.Vars{
	// These are of flags.
	"config":  "Read settings from this file. A flag overrules it, and it overrules the model's own files.",
	"mesh":    "The grid, such as mesh_mask.nc, if it is not beside the other files.",
	"rho0":    "Reference density (default: from the model's files, or else that model's usual value).",
	"cp":      "Specific heat (default: from the model's files, or else that model's usual value).",
	"cache":   "Keep the totals of each record here, so that the next call reads only new or changed files.",
	"threads": "Number of threads (default: all cores, shared among any MPI ranks).",
	"backend": "The code that does the sums (default: auto). All give the same result.",
	"region":  "A named box in degrees. It includes its west and south edges. Repeat the flag for more boxes.",
	"layers":  "Divide the ocean by depth [m]. Give the tops of the layers, ranges such as 0-700, or the word levels.",
	"rtol":    "Let contents differ by this fraction. If no tolerance is given, A and B must be equal bit for bit.",

	"tracer_tol": "Largest residual of a tracer that passes, as a fraction of its total per year (default: 1e-9).",

	// A command that can save other kinds of file sets this anew.
	"output": "Also save the result in this .json file.",

	// These are of the demo's flags.
	"demo_backend": "The code that sums the demo's own budget. With cuda, the ocean runs on the GPU too.",
	"files": "What to write (default: all). budget leaves out the transports and the restart. " +
		"contents also leaves out the sea level and the fluxes.",
	"chunks": "What one NetCDF chunk holds (default: level). library lets libnetcdf choose, and classic has none.",
}

// examples lays out command lines for the help of one command.
func examples(lines ...string) string {
	return "Examples:\n\n\thsbdiag " + strings.Join(lines, "\n\thsbdiag ")
}

func (*runCommand) Help() string {
	return examples(
		"run EXP00",
		"run EXP00 --from grid_T --format csv",
		"run EXP00 --region tropics=0,360,-30,30 --layers 0,700,2000 -o heat.nc",
		"run EXP00 --from grid_T --maps maps.nc",
		"run EXP00 --layers 0-700,0-2000 --latitudes 5",
		"run DYES --tracers all",
	)
}

func (*inspectCommand) Help() string {
	return examples(
		"inspect EXP00",
		"inspect EXP00/mesh_mask.nc --format json",
	)
}

func (*checkCommand) Help() string {
	return verdictExitCodes + examples(
		"check EXP00",
		"check EXP00 --heat-tol 1e-4 --junit budget.xml",
		"check ICE --ice",
		"check DYES --conserved UNIF",
		"check EXP00 --region tropics=0,360,-30,30",
	)
}

func (*locateCommand) Help() string {
	return "It needs snapshots, and the transports through the sides of the columns. " +
		verdictExitCodes + examples(
		"locate EXP00",
		"locate EXP00 -o residual.nc",
	)
}

func (*compareCommand) Help() string {
	return "The exit code is 0 for SAME, 1 for DIFFERENT and 2 for bad input. " +
		"Here a tolerance says how far A and B may differ.\n\n" + examples(
		"compare EXP00 EXP01",
		"run EXP00 -o reference.json",
		"compare reference.json EXP01 --rtol 1e-12",
	)
}

func (*reportCommand) Help() string {
	return "The exit code is 0 whatever the verdict is.\n\n" + examples(
		"report EXP00 -o report.html",
		"report EXP00 --layers 0,700,2000 -o report.html --figures figures",
	)
}

func (*xiosCommand) Help() string {
	return "For NEMO it prints XML for XIOS. For MOM6 and MITgcm it prints lines for their own files.\n\n" + examples(
		"xios EXP00",
		"xios EXP00 --transports",
	)
}

func (*demoCommand) Help() string {
	return examples(
		"demo leaky --leak",
		"demo tiled --size 64x48x20 --tiles 3x2 --deflate 1",
	)
}

func (*doctorCommand) Help() string {
	return "The exit code is 0 if every back end that this machine has works, and 1 if not.\n\n" + examples(
		"doctor",
		"doctor --format json",
	)
}

// spellOutHelp turns a first word of "help" or "version" into the flag of that name.
func spellOutHelp(args []string) []string {
	if len(args) > 0 && (args[0] == "help" || args[0] == "version") {
		return append(slices.Clone(args[1:]), "--"+args[0])
	}
	return args
}
