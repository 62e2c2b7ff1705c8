package namelist

import (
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
}

// UnmarshalYAML takes a bare number, or a mapping with the known keys only.
func (t *Term) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&t.Value)
	}
	fields, err := fieldsIn(n, yamlKeys[Term]())
	*t = Term{File: fields["file"], Name: fields["name"], Units: fields["units"], Positive: fields["positive"]}
	if text, given := fields["value"]; given {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("line %d: value is %q; give a number", lineOfKey(n, "value"), text)
		}
		t.Value = &value
	}
	return err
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
		case t.Value != nil && !(math.Abs(*t.Value) <= maxTolerance):
			return fmt.Errorf("terms: %s is %g; give a finite number", key, *t.Value)
		}
		if err := oneOf(key+": positive", t.Positive, "in", "out"); err != nil {
			return err
		}
	}
	return nil
}
