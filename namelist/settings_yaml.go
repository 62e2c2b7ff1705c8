package namelist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hsbdiag/hsbdiag/internal/suggest"
)

// MaxSettingsSize is the largest settings file, in bytes.
const MaxSettingsSize = 256 << 10

// LoadSettings reads a YAML settings file. A relative mesh is looked for beside
// that file first.
func LoadSettings(path string) (Settings, error) {
	f, err := os.Open(path)
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	defer func() { _ = f.Close() }() // only read from
	text, err := io.ReadAll(io.LimitReader(f, MaxSettingsSize+1))
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	s, err := ParseSettings(text)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	if s.Mesh != "" && !filepath.IsAbs(s.Mesh) {
		beside := filepath.Join(filepath.Dir(path), s.Mesh)
		if found, _ := filepath.Glob(beside); len(found) > 0 {
			s.Mesh = beside
		}
	}
	return s, nil
}

// ParseSettings reads settings from YAML. An unknown key is an error.
func ParseSettings(text []byte) (s Settings, err error) {
	if len(text) > MaxSettingsSize {
		return s, fmt.Errorf("it is larger than the limit of %d KiB; is it a settings file?", MaxSettingsSize>>10)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&s); err != nil && !errors.Is(err, io.EOF) {
		return Settings{}, explain(err)
	}
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || next.Content[0].Tag != "!!null" {
			return Settings{}, errors.New("it holds a second YAML document; remove the --- between them")
		}
	}
	var root yaml.Node
	if yaml.Unmarshal(text, &root) == nil {
		err = refuseTraps(&root)
	}
	return s, errors.Join(err, s.Validate())
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// refuseTraps finds values that YAML would read as something that the writer
// is unlikely to have meant.
func refuseTraps(n *yaml.Node) error {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == yaml.ScalarNode {
			key, number := n.Content[i-1].Value, child.Tag == "!!int" || child.Tag == "!!float"
			switch {
			case child.Tag == "!!null":
				return fmt.Errorf("line %d: %s has no value; give one, or remove the line", child.Line, key)
			case number && leadingZero.MatchString(child.Value):
				return fmt.Errorf("line %d: YAML would read %s: %s as octal; drop the leading zero, or quote it", child.Line, key, child.Value)
			case child.Tag == "!!float" && (key == "threads" || key == "budget-start"):
				return fmt.Errorf("line %d: %s is %s; give a whole number", child.Line, key, child.Value)
			case number && strings.Trim(child.Value, "+-0.") == "" && (key == "rho0" || key == "cp" || key == "time-step"):
				return fmt.Errorf("line %d: %s is 0; give a positive number", child.Line, key)
			}
		}
		if err := refuseTraps(child); err != nil {
			return err
		}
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
	for key := range fields {
		if key != "name" && key != "units" && key != "positive" {
			return fmt.Errorf("line %d: there is no key %q; %s", n.Line, key, suggest.Among(key, keys[Mapping]()))
		}
	}
	return nil
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type namelist\.(\w+)`)
	wrongType  = regexp.MustCompile("cannot unmarshal !!(\\w+) (`.*` )?into (\\S+)")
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
			"float64": "a number such as 1026.5 or 1e-6", "int": "a whole number", "bool": "true or false", "string": "one word or name",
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
