package main

import (
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

type commandLine struct {
	Run     runCommand     `cmd:"" help:"Print the contents and budget of every series."`
	Inspect inspectCommand `cmd:"" help:"Show what was found, how it will be read, and what is missing for closure."`
	Check   checkCommand   `cmd:"" help:"Give the verdict on conservation: exit 0 for pass, 1 for fail, 3 for undecided."`
	Locate  locateCommand  `cmd:"" help:"Find the columns that leak, from the lateral transports. Exits as check does."`
	Compare compareCommand `cmd:"" help:"Compare two runs or saved results: exit 0 if the same, 1 if not."`
	Report  reportCommand  `cmd:"" help:"Write the verdict, budget and figures as one page (-o FILE.html). Exits 0 whatever the verdict."`
	XIOS    xiosCommand    `cmd:"" name:"xios" help:"Print the output request that would let this run's budget close."`
	Demo    demoCommand    `cmd:"" help:"Run a small built-in ocean, and write it as a NEMO run to try the other commands on."`
	Doctor  doctorCommand  `cmd:"" help:"Show what this machine offers, and test each back end: exit 0 if all that it has work."`

	Version versionFlag `help:"Print the version."`
}

type versionFlag bool

func (versionFlag) BeforeReset(app *kong.Kong) error {
	_, err := fmt.Fprintf(app.Stdout, "%s (%s)\n", version.String(), netcdf.Libraries())
	app.Exit(exitOK)
	return err
}
