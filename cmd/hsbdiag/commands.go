package main

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/sys/version"
)

// commandLine is the grammar of the command line.
type commandLine struct {
	Run     runCommand     `cmd:"" help:"Print the heat, salt and volume of the ocean, and their budgets."`
	Inspect inspectCommand `cmd:"" help:"Show how the files will be read, and what the budget lacks."`
	Check   checkCommand   `cmd:"" help:"Check whether the run conserves heat, salt and volume."`
	Locate  locateCommand  `cmd:"" help:"Find the water columns that leak."`
	Compare compareCommand `cmd:"" help:"Find where two runs or saved results first differ."`
	Report  reportCommand  `cmd:"" help:"Write the verdict, the budget and figures as one HTML page."`
	XIOS    xiosCommand    `cmd:"" name:"xios" help:"Print the output to ask of the model, so that the budget closes."`
	Demo    demoCommand    `cmd:"" help:"Write a small example run, to try the other commands on."`
	Doctor  doctorCommand  `cmd:"" help:"Test that hsbdiag works on this machine."`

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
	// Building the whole grammar takes as long as summing a record. Only the help and the errors need it.
	if len(args) > 0 {
		line := parseWith(args, onlyCommand(args[0]), kong.PostBuild(dropHelp))
		if line.command != nil && line.err == nil {
			return line
		}
	}
	return parseWith(args, longHelp)
}

// onlyCommand leaves all other commands out of the grammar.
func onlyCommand(name string) kong.Option {
	var others []string
	for field := range reflect.TypeFor[commandLine]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand && strings.ToLower(field.Name) != name {
			others = append(others, field.Name)
		}
	}
	return kong.IgnoreFields(`^commandLine\.(` + strings.Join(others, "|") + `)$`)
}

// dropHelp removes the help of the flags, which refers to [longHelp]. A parser can then be built without that, and
// so more quickly.
func dropHelp(parser *kong.Kong) error {
	for _, command := range parser.Model.Children {
		for _, flag := range command.Flags {
			flag.Help = ""
		}
	}
	return nil
}

func parseWith(args []string, options ...kong.Option) *parsedLine {
	line := &parsedLine{}
	exit := kong.Exit(func(int) { line.answered = true })
	parser := newParser(append(options, kong.Writers(&line.answer, os.Stderr), exit)...)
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
