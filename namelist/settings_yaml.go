package namelist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// maxSettingsSize is the largest settings file, in bytes.
const maxSettingsSize = 256 << 10

// maxSettingsNodes bounds the decoder's work: it compares every key with every
// other, and words a complaint for each pair that match.
const maxSettingsNodes = 1000

// LoadSettings reads a YAML settings file. A relative mesh or regions file is
// looked for beside it first.
func LoadSettings(path string) (Settings, error) {
	f, err := os.Open(path)
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	defer func() { _ = f.Close() }() // only read from
	text, err := io.ReadAll(io.LimitReader(f, maxSettingsSize+1))
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	s, err := ParseSettings(text)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	for _, input := range []*string{&s.Mesh, &s.Regions} {
		beside := filepath.Join(filepath.Dir(path), *input)
		found, _ := filepath.Glob(beside) // a name need not be a sound pattern
		if _, err := os.Stat(beside); *input != "" && !filepath.IsAbs(*input) && (err == nil || len(found) > 0) {
			*input = beside
		}
	}
	return s, nil
}

// ParseSettings reads settings from YAML. An unknown key is an error.
func ParseSettings(text []byte) (s Settings, err error) {
	if len(text) > maxSettingsSize {
		return s, fmt.Errorf("it is larger than the limit of %d KiB; is it a settings file?", maxSettingsSize>>10)
	}
	defer func() {
		if before, _, found := bytes.Cut(text, []byte("\u00a0")); found && err != nil {
			err = fmt.Errorf("%w (line %d has a no-break space, which YAML does not take for a space)", err, 1+bytes.Count(before, []byte("\n")))
		}
	}()
	root, err := onlyDocument(text)
	if err != nil {
		return s, err
	}
	if room := maxSettingsNodes; !fits(root, &room) {
		return s, fmt.Errorf("it holds more than the limit of %d keys and values; is it a settings file?", maxSettingsNodes)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&s); err != nil && !errors.Is(err, io.EOF) {
		return Settings{}, explain(err)
	}
	if err := cmp.Or(refuseTraps(root), s.Validate()); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func onlyDocument(text []byte) (*yaml.Node, error) {
	var root yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&root); err != nil && !errors.Is(err, io.EOF) {
		return nil, explain(err)
	}
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return &root, nil
		case err != nil:
			return nil, explain(err)
		case next.Content[0].Tag != "!!null":
			return nil, fmt.Errorf("line %d: a second YAML document starts; remove the --- between them", next.Line)
		}
	}
}

// fits counts a node, with its aliases written out, against the room left.
func fits(n *yaml.Node, room *int) bool {
	if *room--; *room < 0 || n.Alias != nil && !fits(n.Alias, room) {
		return false
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !fits(child, room) })
}

// resolved returns the node that an alias stands for, and any other as it is.
func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// refuseTraps finds values that YAML would read as something that the writer
// is unlikely to have meant.
func refuseTraps(n *yaml.Node) error {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			if err := refuseTrap(resolved(n.Content[i-1]), resolved(child)); err != nil {
				return fmt.Errorf("line %d: %w", n.Content[i-1].Line, err)
			}
		}
		if err := refuseTraps(child); err != nil {
			return err
		}
	}
	return nil
}

func refuseTrap(name, value *yaml.Node) error {
	var x float64
	key, number := name.Value, (value.Tag == "!!int" || value.Tag == "!!float") && value.Decode(&x) == nil
	switch {
	case name.Tag == "!!null":
		return errors.New("a value has no key; give one, or remove the line")
	case value.Tag == "!!null":
		return fmt.Errorf("%s has no value; give one, or remove the line", key)
	case number && leadingZero.MatchString(value.Value):
		return fmt.Errorf("YAML would read %s: %s as octal; drop the leading zero", key, value.Value)
	case value.Tag == "!!float" && (key == "threads" || key == "budget-start"):
		return fmt.Errorf("%s is %s; give a whole number", key, value.Value)
	case number && x == 0 && (key == "rho0" || key == "cp" || key == "time-step" || key == "reference-salinity"):
		return fmt.Errorf("%s is 0; give a positive number", key)
	}
	return nil
}

// UnmarshalYAML takes a bare name, or a mapping with the known keys only.
func (m *Mapping) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&m.Name)
	}
	var fields map[string]string
	if err := n.Decode(&fields); err != nil {
		return err
	}
	*m = Mapping{fields["name"], fields["units"], fields["positive"]}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(keys[Mapping](), key) {
			line := n.Line
			for i := 0; i < len(n.Content); i += 2 {
				if n.Content[i].Value == key {
					line = n.Content[i].Line
				}
			}
			return fmt.Errorf("line %d: there is no key %q; %s", line, key, suggest.Among(key, keys[Mapping]()))
		}
	}
	return nil
}

var (
	unknownKey = regexp.MustCompile(`(?s)field (.*) not found in type namelist\.(\w+)`)
	wrongType  = regexp.MustCompile("(?s)cannot unmarshal !!(\\w+) (`.*` )?into (\\S+)")
)

// explain rewrites the decoder's complaints, which speak of Go's types.
func explain(err error) error {
	var list *yaml.TypeError
	if !errors.As(err, &list) {
		return fmt.Errorf("%s; settings are lines of `key: value`, indented with spaces", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	text := list.Errors[0]
	if m := unknownKey.FindStringSubmatch(text); m != nil {
		known := keys[Settings]()
		if m[2] == "Topology" {
			known = keys[Topology]()
		}
		text = strings.Replace(text, m[0], fmt.Sprintf("there is no setting %q; %s", m[1], suggest.Among(m[1], known)), 1)
	} else if m := wrongType.FindStringSubmatch(text); m != nil {
		wanted, known := map[string]string{
			"float64": "a number such as 1026.5 or 1e-6, with no quotes", "int": "a whole number, with no quotes",
			"bool": "true or false, with no quotes", "string": "one word or name",
		}[m[3]]
		if !known {
			wanted = "lines of `key: value`"
		}
		text = strings.Replace(text, m[0], fmt.Sprintf("the value %sdoes not fit here; give %s", m[2], wanted), 1)
	}
	return errors.New(text)
}

func keys[T Settings | Topology | Mapping]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Tag.Get("yaml"))
	}
	return names
}
