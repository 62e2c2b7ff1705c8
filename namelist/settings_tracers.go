package namelist

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Names is a list of tracers. In YAML it is what the flag takes, or a list of names.
type Names []string

// AllNames is the name that stands for every tracer among the files.
const AllNames = "all"

// ParseNames reads names that are separated by commas.
func ParseNames(text string) (names Names) {
	for name := range strings.SplitSeq(text, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// UnmarshalYAML reads either form.
func (names *Names) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.MappingNode {
		return fmt.Errorf("line %d: give a list of names; a weighted sum goes under sums, "+
			"as in sums: {carbon: {DIC: 1, DOC: 1}}", n.Line)
	}
	if n.Kind != yaml.SequenceNode || len(n.Content) > 0 {
		*names = ParseNames(commaList(n))
	}
	return nil
}

// Covers reports whether a name is in the list, or the list stands for all.
func (names Names) Covers(name string) bool {
	return slices.Contains(names, name) || slices.Contains(names, AllNames)
}

// WantedTracers returns each tracer that the settings name, once: the tracers, those that are conserved,
// and then the parts of the sums.
func (s *Settings) WantedTracers() (wanted Names) {
	all := slices.Concat(s.Tracers, s.Conserved)
	for _, sum := range slices.Sorted(maps.Keys(s.Sums)) {
		all = append(all, slices.Sorted(maps.Keys(s.Sums[sum]))...)
	}
	for _, name := range all {
		if _, isSum := s.Sums[name]; !isSum && !slices.Contains(wanted, name) {
			wanted = append(wanted, name)
		}
	}
	return wanted
}

// sumName matches a name that can start the key of a number in every saved format.
var sumName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

func (s *Settings) validateTracers() error {
	if slices.Contains(s.WantedTracers(), "") {
		return errors.New("a tracer has no name; give names with commas between them, as in DIC,Alkalini, or all")
	}
	for _, sum := range slices.Sorted(maps.Keys(s.Sums)) {
		weights := s.Sums[sum]
		if !sumName.MatchString(sum) || sum == AllNames || len(weights) == 0 {
			return fmt.Errorf("sums: %q is no sum; give a name of letters, digits and _, and the weight of "+
				"each tracer, as in carbon: {DIC: 1, DOC: 1}", sum)
		}
		for _, name := range slices.Sorted(maps.Keys(weights)) {
			if _, isSum := s.Sums[name]; isSum || name == AllNames {
				return fmt.Errorf("sums: %s holds %s, which is no single tracer; list the tracers", sum, name)
			}
			if weight := weights[name]; weight == 0 || !(math.Abs(weight) <= maxMagnitude) {
				return fmt.Errorf("sums: %s gives %s the weight %g; give a finite number other than 0",
					sum, name, weight)
			}
		}
	}
	return nil
}
