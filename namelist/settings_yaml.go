package namelist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// maxSettingsSize is the largest settings file, in bytes.
const maxSettingsSize = 256 << 10

// maxSettingsNodes bounds the decoder's work. The decoder compares every key with
// every other, and builds a message for each pair that match.
const maxSettingsNodes = 1000

// LoadSettings reads a YAML settings file. A relative mesh, regions file, control or file of
// a term is looked for beside it first.
func LoadSettings(path string) (Settings, error) {
	f, err := os.Open(path)
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	defer func() { _ = f.Close() }() // The file was only read.
	text, err := io.ReadAll(io.LimitReader(f, maxSettingsSize+1))
	if err != nil {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	s, err := ParseSettings(text)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	s.Mesh = preferInDirectory(filepath.Dir(path), s.Mesh)
	s.Regions = preferInDirectory(filepath.Dir(path), s.Regions)
	for role, term := range s.Terms {
		term.File = preferInDirectory(filepath.Dir(path), term.File)
		s.Terms[role] = term
	}
	s.Control = preferInDirectory(filepath.Dir(path), s.Control)
	return s, nil
}

// preferInDirectory returns a relative name or pattern joined to dir, if it matches
// a file there. Otherwise it returns the name as it is.
func preferInDirectory(dir, name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	joined := filepath.Join(dir, name)
	if _, err := os.Stat(joined); err == nil {
		return joined
	}
	matches, _ := filepath.Glob(joined) // A file's name need not be a valid pattern.
	if len(matches) > 0 {
		return joined
	}
	return name
}

// ParseSettings reads settings from YAML. An unknown key is an error.
func ParseSettings(text []byte) (s Settings, err error) {
	if len(text) > maxSettingsSize {
		return s, fmt.Errorf("it is larger than the limit of %d KiB; is it a settings file?", maxSettingsSize>>10)
	}
	s, err = decodeSettings(text)
	if err != nil {
		return Settings{}, mentionNoBreakSpace(err, text)
	}
	return s, nil
}

// decodeSettings reads and checks the settings in a text of acceptable size.
func decodeSettings(text []byte) (Settings, error) {
	var s Settings
	root, err := onlyDocument(text)
	if err != nil {
		return s, err
	}
	if countNodes(root, maxSettingsNodes) > maxSettingsNodes {
		return s, fmt.Errorf("it holds more than the limit of %d keys and values; is it a settings file?",
			maxSettingsNodes)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&s); err != nil && !errors.Is(err, io.EOF) {
		return s, explain(err)
	}
	if err := checkEntries(root); err != nil {
		return s, err
	}
	return s, s.Validate()
}

// onlyDocument parses the text, and fails if a second document in it is not empty.
func onlyDocument(text []byte) (*yaml.Node, error) {
	var root yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&root); err != nil && !errors.Is(err, io.EOF) {
		return nil, explain(err)
	}
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			return &root, nil
		case err != nil:
			return nil, explain(err)
		case next.Content[0].Tag != "!!null":
			return nil, fmt.Errorf("line %d: a second YAML document starts; remove the --- between them", next.Line)
		}
	}
}

// countNodes counts a node and all below it, with aliases written out. It stops once
// the count is above limit, since an alias may refer to a node that contains it.
func countNodes(n *yaml.Node, limit int) int {
	count := 1
	if n.Alias != nil && count <= limit {
		count += countNodes(n.Alias, limit-count)
	}
	for _, child := range n.Content {
		if count > limit {
			break
		}
		count += countNodes(child, limit-count)
	}
	return count
}

// entries yields the keys and values of a mapping node, in order.
func entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// resolved returns the node that an alias stands for, and any other as it is.
func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// checkEntries refuses values that YAML would read as something that the writer
// is unlikely to have meant.
func checkEntries(n *yaml.Node) error {
	for i, child := range n.Content {
		if isValue := n.Kind == yaml.MappingNode && i%2 == 1; isValue {
			key := n.Content[i-1]
			if err := checkEntry(resolved(key), resolved(child)); err != nil {
				return fmt.Errorf("line %d: %w", key.Line, err)
			}
		}
		if err := checkEntries(child); err != nil {
			return err
		}
	}
	return nil
}

// positiveKeys are those whose value of 0 would be taken for none.
var positiveKeys = []string{"rho0", "cp", "time-step", "reference-salinity", "latitudes"}

// wholeKeys are those whose value is a count.
var wholeKeys = []string{"threads", "budget-start", "drift-degree", "rim"}

// checkEntry checks one key and its value.
func checkEntry(name, value *yaml.Node) error {
	key := name.Value
	x, isNumber := numberIn(value)
	switch {
	case name.Tag == "!!null":
		return errors.New("a value has no key; give one, or remove the line")
	case value.Tag == "!!null":
		return fmt.Errorf("%s has no value; give one, or remove the line", key)
	case isNumber && leadingZero.MatchString(value.Value):
		return fmt.Errorf("YAML would read %s: %s as octal; drop the leading zero", key, value.Value)
	case value.Tag == "!!float" && slices.Contains(wholeKeys, key):
		return fmt.Errorf("%s is %s; give a whole number", key, value.Value)
	case isNumber && x == 0 && slices.Contains(positiveKeys, key):
		return fmt.Errorf("%s is 0; give a positive number", key)
	}
	return nil
}

// numberIn returns the value of a node that YAML reads as a number.
func numberIn(n *yaml.Node) (x float64, ok bool) {
	if n.Tag != "!!int" && n.Tag != "!!float" {
		return 0, false
	}
	err := n.Decode(&x)
	return x, err == nil
}

// UnmarshalYAML takes a bare name, or a mapping with the known keys only.
func (m *Mapping) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&m.Name)
	}
	fields, err := fieldsIn(n, yamlKeys[Mapping]())
	*m = Mapping{Name: fields["name"], Units: fields["units"], Positive: fields["positive"]}
	return err
}

// fieldsIn returns the texts of a mapping, which may have only some keys.
func fieldsIn(n *yaml.Node, known []string) (fields map[string]string, err error) {
	if err := n.Decode(&fields); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("line %d: there is no key %q; %s", lineOfKey(n, key), key, suggest.Among(key, known))
		}
	}
	return fields, nil
}

// lineOfKey returns the line of a key in a mapping. For a key that was merged in from
// elsewhere, it returns the line of the mapping.
func lineOfKey(mapping *yaml.Node, name string) int {
	for key := range entries(mapping) {
		if key.Value == name {
			return key.Line
		}
	}
	return mapping.Line
}
