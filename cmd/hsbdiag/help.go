package main

import (
	"slices"
	"strings"
)

const description = `Heat, salt and volume budgets of NEMO-like ocean models.

A PATH is a run directory, a file or a pattern. The mesh and namelists are found beside it.

Examples:

	hsbdiag demo leaky --leak
	hsbdiag run leaky
	hsbdiag check leaky --junit budget.xml
	hsbdiag locate leaky
	hsbdiag report leaky -o report.html`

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

// spellOutHelp takes the words help and version for their flags.
func spellOutHelp(args []string) []string {
	if len(args) > 0 && (args[0] == "help" || args[0] == "version") {
		return append(slices.Clone(args[1:]), "--"+args[0])
	}
	return args
}
