package namelist

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// These patterns match messages of the YAML decoder.
var (
	unknownKey = regexp.MustCompile(`(?s)field (.*) not found in type namelist\.(\w+)`)
	wrongType  = regexp.MustCompile("(?s)cannot unmarshal !!(\\w+) (`.*` )?into (\\S+)")
)

// explain rewrites the decoder's first message, which speaks of Go's types, for a user.
func explain(err error) error {
	var typeErr *yaml.TypeError
	if !errors.As(err, &typeErr) {
		problem := strings.TrimPrefix(err.Error(), "yaml: ")
		return fmt.Errorf("%s; settings are lines of `key: value`, indented with spaces", problem)
	}
	text := typeErr.Errors[0]
	if match := unknownKey.FindStringSubmatch(text); match != nil {
		key, goType := match[1], match[2]
		known := yamlKeys[Settings]()
		if goType == "Topology" {
			known = yamlKeys[Topology]()
		}
		problem := fmt.Sprintf("there is no setting %q; %s", key, suggest.Among(key, known))
		return errors.New(strings.Replace(text, match[0], problem, 1))
	}
	if match := wrongType.FindStringSubmatch(text); match != nil {
		value, goType := match[2], match[3]
		problem := fmt.Sprintf("the value %sdoes not fit here; give %s", value, howToWrite(goType))
		return errors.New(strings.Replace(text, match[0], problem, 1))
	}
	return errors.New(text)
}

// howToWrite describes the YAML that the decoder takes for a Go type.
func howToWrite(goType string) string {
	switch goType {
	case "float64":
		return "a number such as 1026.5 or 1e-6, with no quotes"
	case "int":
		return "a whole number, with no quotes"
	case "bool":
		return "true or false, with no quotes"
	case "string":
		return "one word or name"
	default:
		return "lines of `key: value`"
	}
}

// mentionNoBreakSpace adds to err the line of the first no-break space in text, if there is one.
func mentionNoBreakSpace(err error, text []byte) error {
	before, _, found := bytes.Cut(text, []byte("\u00a0"))
	if !found {
		return err
	}
	line := 1 + bytes.Count(before, []byte("\n"))
	return fmt.Errorf("%w (line %d has a no-break space, which YAML does not take for a space)", err, line)
}

// yamlKeys returns the YAML keys of a struct's fields.
func yamlKeys[T Settings | Topology | Mapping | Term]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Tag.Get("yaml"))
	}
	return names
}
