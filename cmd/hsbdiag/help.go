package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const description = `Heat, salt and volume budgets of NEMO-like ocean models.

A PATH is a run directory, a file or a pattern. The mesh and namelists are found beside it.

Examples:

	hsbdiag demo leaky --leak
	hsbdiag run leaky
	hsbdiag check leaky --junit budget.xml
	hsbdiag locate leaky
	hsbdiag report leaky -o report.html`

// longHelp holds the help texts that are too long for a struct's tag. A tag names one as ${name}.
var longHelp = kong.Vars{
	// These are of commands.
	"inspect": "Show what was found, how it will be read, and what is missing for closure.",
	"check":   "Give the verdict on conservation: exit 0 for pass, 1 for fail, 3 for undecided.",
	"locate":  "Find the columns that leak, from the lateral transports. Exits as check does.",
	"report":  "Write the verdict, budget and figures as one page (-o FILE.html). Exits 0 whatever the verdict.",
	"demo":    "Run a small built-in ocean, and write it as a NEMO run to try the other commands on.",
	"doctor":  "Show what this machine offers, and test each back end: exit 0 if all that it has work.",

	// These are of flags.
	"output": "Also save the result, as .json or, from run, .nc or .csv. For report, it is the .html page.",
	"region": "A box, with its west and south edges. May be repeated.",
	"rtol":   "Let contents differ by this share. With no tolerance at all, A and B must be bit-identical.",

	// These are of the demo's flags.
	"demo_backend": "The kernel of the embedded budget. With cuda, the ocean is stepped on the GPU too.",
	"files": "all (the default); budget, with no transports or restart; " +
		"or contents, with no sea level or fluxes either.",
	"chunks": "level (the default), record, library (libnetcdf's choice), or classic for that format.",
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
	return examples(
		"check EXP00",
		"check EXP00 --heat-tol 1e-4 --junit budget.xml",
		"check ICE --ice",
		"check DYES --conserved UNIF",
		"check EXP00 --region tropics=0,360,-30,30",
	)
}

func (*locateCommand) Help() string {
	return examples(
		"locate EXP00",
		"locate EXP00 -o residual.nc",
	)
}

func (*compareCommand) Help() string {
	return examples(
		"compare EXP00 EXP01",
		"run EXP00 -o reference.json",
		"compare reference.json EXP01 --rtol 1e-12",
	)
}

func (*reportCommand) Help() string {
	return examples(
		"report EXP00 -o report.html",
		"report EXP00 --layers 0,700,2000 -o report.html --figures figures",
	)
}

func (*xiosCommand) Help() string {
	return examples(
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
	return examples(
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
