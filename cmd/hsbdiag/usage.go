package main

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// explainUsage words the remedy for a command line that could not be parsed.
func explainUsage(app *kong.Application, args []string, err error) error {
	var names []string
	for _, c := range app.Children {
		names = append(names, c.Name)
	}
	const seeHelp = "See hsbdiag --help."
	if len(args) == 0 {
		return fmt.Errorf("no command; choose from %s\nTo try it: hsbdiag demo leaky --leak, and then hsbdiag check leaky\n%s", strings.Join(names, ", "), seeHelp)
	}
	at := slices.Index(names, args[0])
	if at < 0 {
		return fmt.Errorf("%s\n%s", explainCommand(app, names, args[0]), seeHelp)
	}
	if rest, unknown := strings.CutPrefix(err.Error(), "unknown flag "); unknown {
		typed, _, _ := strings.Cut(rest, ",")
		// kong takes -format for -f, -o and so on.
		if n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, typed) }); n >= 0 && !strings.HasPrefix(typed, "--") {
			typed, _, _ = strings.Cut(args[n], "=")
		}
		err = explainFlag(app, app.Children[at], typed)
	}
	if strings.HasPrefix(err.Error(), `expected "<`) {
		wanted := map[string]string{"compare": "two runs or saved results", "demo": "a new or empty directory"}[args[0]]
		err = fmt.Errorf("%s needs %s", args[0], cmp.Or(wanted, "a run directory, a file or a pattern"))
	}
	return fmt.Errorf("%w\nSee hsbdiag %s --help.", err, args[0]) //nolint:revive,staticcheck // it ends the program
}

func explainCommand(app *kong.Application, names []string, typed string) string {
	if flag, _, _ := strings.Cut(typed, "="); commandsWith(app, flag) != nil {
		return fmt.Sprintf("the command comes first, as in hsbdiag %s ... %s", commandsWith(app, flag)[0], typed)
	}
	if strings.HasPrefix(typed, "-") {
		return fmt.Sprintf("unknown flag %s; %s", typed, suggest.Among(typed, flagsOf(app.Node)))
	}
	if _, err := os.Stat(typed); err == nil {
		return fmt.Sprintf("%s is no command; did you mean %q?", typed, "hsbdiag run "+typed)
	}
	return fmt.Sprintf("unknown command %q; %s", typed, suggest.Among(typed, append(names, "help")))
}

func explainFlag(app *kong.Application, command *kong.Node, typed string) error {
	if others := commandsWith(app, typed); others != nil {
		return fmt.Errorf("%s is not a flag of %s, but of %s", typed, command.Name, strings.Join(others, ", "))
	}
	known := append(flagsOf(command), flagsOf(app.Node)...)
	if begun := slices.DeleteFunc(slices.Clone(known), func(flag string) bool { return !strings.HasPrefix(flag, typed) }); len(begun) > 0 {
		return fmt.Errorf("unknown flag %s; did you mean %s?", typed, `"`+strings.Join(begun, `" or "`)+`"`) //nolint:revive // a question
	}
	return fmt.Errorf("unknown flag %s; %s", typed, suggest.Among(typed, known))
}

func flagsOf(command *kong.Node) (names []string) {
	for _, f := range command.Flags {
		names = append(names, "--"+f.Name)
	}
	return names
}

func commandsWith(app *kong.Application, flag string) (names []string) {
	for _, c := range app.Children {
		if slices.Contains(flagsOf(c), flag) {
			names = append(names, c.Name)
		}
	}
	return names
}

// otherWords are what people may call a value.
var otherWords = map[string]string{"gpu": "cuda", "cpu": "auto", "avx2": "simd", "avx512": "simd", "text": "table", "txt": "table"}

// checkChoices checks each flag whose placeholder lists its values, as in table|json.
func checkChoices(line *kong.Context) error {
	for _, f := range line.Flags() {
		allowed, value := strings.Split(f.PlaceHolder, "|"), reflect.Indirect(f.Target)
		if len(allowed) == 1 || !value.IsValid() || value.String() == "" || slices.Contains(allowed, value.String()) {
			continue
		}
		typed := value.String()
		return fmt.Errorf("--%s is %q; %s", f.Name, typed, suggest.Among(cmp.Or(otherWords[strings.ToLower(typed)], typed), allowed))
	}
	return nil
}
