package namelist

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"
)

// A Term is a flux into the ocean that the output lacks. It is a constant, or a variable in a file of its own, such
// as one that the model read. In YAML, a bare number will do for a constant.
type Term struct {
	Value    *float64 `yaml:"value"` // in the flux's usual units, or else in Units
	File     string   `yaml:"file"`
	Name     string   `yaml:"name"`     // of the variable in that file
	Units    string   `yaml:"units"`    // units that replace the usual ones, or those in the file
	Positive string   `yaml:"positive"` // whether positive values go "in" to the ocean or "out" of it
	Factor   *float64 `yaml:"factor"`   // by which the model multiplied the values
}

// UnmarshalYAML takes a bare number, or a mapping with the known keys only.
func (t *Term) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&t.Value)
	}
	fields, err := fieldsIn(n, yamlKeys[Term]())
	*t = Term{File: fields["file"], Name: fields["name"], Units: fields["units"], Positive: fields["positive"]}
	if err != nil {
		return err
	}
	var valueErr, factorErr error
	t.Value, valueErr = numberAt(n, fields, "value")
	t.Factor, factorErr = numberAt(n, fields, "factor")
	return cmp.Or(valueErr, factorErr)
}

// numberAt reads one of the fields of a mapping as a number. It returns nil if the field is not there.
func numberAt(mapping *yaml.Node, fields map[string]string, key string) (*float64, error) {
	text, given := fields[key]
	if !given {
		return nil, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("line %d: %s is %q; give a number", lineOfKey(mapping, key), key, text)
	}
	return &value, nil
}

func (s *Settings) validateTerms() error {
	for _, key := range slices.Sorted(maps.Keys(s.Terms)) {
		t := s.Terms[key]
		_, isMapped := s.Variables[key]
		switch {
		case isMapped:
			return fmt.Errorf("%s is among both the terms and the variables; give it once", key)
		case (t.Value == nil) == (t.File == "") || t.Value != nil && t.Name != "":
			return fmt.Errorf("terms: give %s either a value, or a file and the name of its variable", key)
		case t.Value != nil && !(math.Abs(*t.Value) <= maxMagnitude):
			return fmt.Errorf("terms: %s is %g; give a finite number", key, *t.Value)
		case t.Factor != nil && !(math.Abs(*t.Factor) <= maxMagnitude):
			return fmt.Errorf("terms: the factor of %s is %g; give a finite number", key, *t.Factor)
		}
		if err := oneOf(key+": positive", t.Positive, "in", "out"); err != nil {
			return err
		}
	}
	return nil
}
