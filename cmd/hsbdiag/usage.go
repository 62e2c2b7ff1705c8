package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// explainUsage words the remedy for a command line that could not be parsed.
func explainUsage(app *kong.Application, args []string, parseErr error) error {
	var names []string
	for _, c := range app.Children {
		names = append(names, c.Name)
	}
	var lines []string
	switch {
	case len(args) == 0:
		lines = []string{
			"no command; choose from " + strings.Join(names, ", "),
			"To try it: hsbdiag demo leaky --leak, and then hsbdiag check leaky",
			"See hsbdiag --help.",
		}
	case !slices.Contains(names, args[0]):
		lines = []string{explainCommand(app, names, args[0]), "See hsbdiag --help."}
	default:
		command := app.Children[slices.Index(names, args[0])]
		lines = []string{
			explainArguments(app, command, args, parseErr.Error()),
			"See hsbdiag " + command.Name + " --help.",
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

// explainCommand says what is wrong with a first word that is no command.
func explainCommand(app *kong.Application, names []string, typed string) string {
	flag, _, _ := strings.Cut(typed, "=")
	if commands := commandsWithFlag(app, flag); commands != nil {
		return fmt.Sprintf("the command comes first, as in hsbdiag %s ... %s", commands[0], typed)
	}
	if strings.HasPrefix(typed, "-") {
		return fmt.Sprintf("unknown flag %s; %s", typed, suggest.Among(typed, flagsOf(app.Node)))
	}
	if _, err := os.Stat(typed); err == nil {
		return fmt.Sprintf("%s is no command; did you mean %q?", typed, "hsbdiag run "+typed)
	}
	return fmt.Sprintf("unknown command %q; %s", typed, suggest.Among(typed, append(names, "help")))
}

// explainArguments improves on the parser's message for an unknown flag or a missing argument.
func explainArguments(app *kong.Application, command *kong.Node, args []string, message string) string {
	if rest, unknown := strings.CutPrefix(message, "unknown flag "); unknown {
		flag, _, _ := strings.Cut(rest, ",")
		return explainFlag(app, command, flagAsTyped(flag, args))
	}
	if !strings.HasPrefix(message, `expected "<`) {
		return message
	}
	switch command.Name {
	case "compare":
		return "compare needs two runs or saved results"
	case "demo":
		return "demo needs a new or empty directory"
	default:
		return command.Name + " needs a run directory, a file or a pattern"
	}
}

// flagAsTyped finds the whole word of a flag with one dash. The parser takes -format
// for -f, -o and so on, and names only the first of those.
func flagAsTyped(flag string, args []string) string {
	if strings.HasPrefix(flag, "--") {
		return flag
	}
	for _, arg := range args {
		if strings.HasPrefix(arg, flag) {
			word, _, _ := strings.Cut(arg, "=")
			return word
		}
	}
	return flag
}

// explainFlag says which commands have a flag, or else which flags may have been meant.
func explainFlag(app *kong.Application, command *kong.Node, typed string) string {
	if others := commandsWithFlag(app, typed); others != nil {
		return fmt.Sprintf("%s is not a flag of %s, but of %s", typed, command.Name, strings.Join(others, ", "))
	}
	known := slices.Concat(flagsOf(command), flagsOf(app.Node))
	var completions []string
	for _, flag := range known {
		if strings.HasPrefix(flag, typed) {
			completions = append(completions, strconv.Quote(flag))
		}
	}
	if completions != nil {
		return fmt.Sprintf("unknown flag %s; did you mean %s?", typed, strings.Join(completions, " or "))
	}
	return fmt.Sprintf("unknown flag %s; %s", typed, suggest.Among(typed, known))
}

func flagsOf(command *kong.Node) (names []string) {
	for _, f := range command.Flags {
		names = append(names, "--"+f.Name)
	}
	return names
}

func commandsWithFlag(app *kong.Application, flag string) (names []string) {
	for _, c := range app.Children {
		if slices.Contains(flagsOf(c), flag) {
			names = append(names, c.Name)
		}
	}
	return names
}

// synonyms are the words that people may type in place of a flag's value.
var synonyms = map[string]string{
	"gpu": "cuda", "cpu": "auto", "avx2": "simd", "avx512": "simd",
	"text": "table", "txt": "table",
}

// checkChoices checks each flag whose placeholder lists its values, as in table|json.
func checkChoices(line *kong.Context) error {
	for _, f := range line.Flags() {
		allowed := strings.Split(f.PlaceHolder, "|")
		value := reflect.Indirect(f.Target)
		if len(allowed) == 1 || !value.IsValid() { // Any value will do, or the flag was not given.
			continue
		}
		typed := value.String()
		if typed == "" || slices.Contains(allowed, typed) {
			continue
		}
		meant := cmp.Or(synonyms[strings.ToLower(typed)], typed)
		return fmt.Errorf("--%s is %q; %s", f.Name, typed, suggest.Among(meant, allowed))
	}
	return nil
}
