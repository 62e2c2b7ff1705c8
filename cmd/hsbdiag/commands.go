package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

// commandLine is the grammar of the command line. A help text such as ${check} is in [longHelp].
type commandLine struct {
	Run     runCommand     `cmd:"" help:"Print the contents and budget of every series."`
	Inspect inspectCommand `cmd:"" help:"${inspect}"`
	Check   checkCommand   `cmd:"" help:"${check}"`
	Locate  locateCommand  `cmd:"" help:"${locate}"`
	Compare compareCommand `cmd:"" help:"Compare two runs or saved results: exit 0 if the same, 1 if not."`
	Report  reportCommand  `cmd:"" help:"${report}"`
	XIOS    xiosCommand    `cmd:"" name:"xios" help:"Print the output request that would let this run's budget close."`
	Demo    demoCommand    `cmd:"" help:"${demo}"`
	Doctor  doctorCommand  `cmd:"" help:"${doctor}"`

	Version versionFlag `help:"Print the version."`
}

type versionFlag bool

// BeforeReset prints the version. The parser calls it as soon as it has seen the flag.
func (versionFlag) BeforeReset(app *kong.Kong) error {
	_, err := fmt.Fprintf(app.Stdout, "%s (%s)\n", version.String(), netcdf.Libraries())
	app.Exit(exitOK)
	return err
}

func newParser(options ...kong.Option) *kong.Kong {
	common := []kong.Option{
		kong.Name("hsbdiag"),
		kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		longHelp,
	}
	return kong.Must(&commandLine{}, append(common, options...)...)
}

// A parsedLine is the outcome of parsing. It is an answer, an error or a command.
type parsedLine struct {
	answered bool         // whether the line asked for the help or the version
	answer   bytes.Buffer // what to print for that
	err      error
	command  *kong.Context
}

// parseCommandLine prints nothing, because only one rank may print.
func parseCommandLine(args []string) *parsedLine {
	line := &parsedLine{}
	parser := newParser(kong.Writers(&line.answer, os.Stderr), kong.Exit(func(int) { line.answered = true }))
	args = spellOutHelp(args)
	command, err := parser.Parse(args)
	switch {
	case line.answered:
	case err != nil:
		line.err = explainUsage(parser.Model, args, err)
	default:
		line.command = command
		line.err = checkChoices(command)
	}
	return line
}

// A parallelCommand runs on every rank, up to [session.finishWork]. Any other command
// runs on rank 0 alone.
type parallelCommand interface{ isParallel() }

func (line *parsedLine) runsOnEveryRank() bool {
	_, parallel := line.command.Selected().Target.Addr().Interface().(parallelCommand)
	return parallel
}
