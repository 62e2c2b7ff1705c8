package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A headerScan fills in the header of one open file.
type headerScan struct {
	*headerReader
	header  *Header
	file    *store.Dataset
	scanner *field.Scanner
}

func (s headerScan) run() error {
	if err := s.addByName(); err != nil {
		return err
	}
	for _, m := range s.catalog.Models {
		if m.Headers.Examine != nil {
			m.Headers.Examine(s.header, s.file)
		}
	}
	for _, row := range s.names.tracers {
		if err := s.addByStandardName(row); err != nil {
			return err
		}
	}
	s.explainMissingTracer()
	if err := s.addPassive(); err != nil {
		return err
	}
	if err := s.addPositions(); err != nil {
		return err
	}
	if err := s.addMeasure("area", Area); err != nil {
		return err
	}
	if err := s.addMeasure("volume", CellVolume); err != nil {
		return err
	}
	for _, m := range s.catalog.Models {
		if m.Headers.Place == nil {
			continue
		}
		if err := m.Headers.Place(s.header, s.file); err != nil {
			return err
		}
	}
	return nil
}

// add files a variable under a key, if it is a field.
func (s headerScan) add(key string, stored *store.Var, hasLevels bool) error {
	v, err := s.scanner.Variable(stored, hasLevels)
	if v != nil {
		s.header.Vars[key] = v
	}
	return err
}

func (s headerScan) addByName() error {
	for _, v := range s.file.Vars {
		if hasLevels, wanted := s.wanted[v.Name]; wanted {
			if err := s.add(v.Name, v, hasLevels); err != nil {
				return err
			}
		}
		if slices.Contains(oceanTotals, v.Name) || slices.Contains(s.rules.Totals, v.Name) {
			if err := s.addTotal(v); err != nil {
				return err
			}
		}
		if slices.Contains(s.rules.Lists, v.Name) && field.IsList(v) {
			values, precision, err := s.scanner.List(v)
			if err != nil {
				return err
			}
			s.header.Lists[v.Name] = values
			if precision.Rounded() {
				s.header.ListPrecisions[v.Name] = precision
			}
		}
	}
	return nil
}

func (s headerScan) addTotal(v *store.Var) error {
	total, err := s.scanner.Total(v)
	if total != nil {
		if s.header.Totals == nil {
			s.header.Totals = map[string]*field.Total{}
		}
		s.header.Totals[v.Name] = total
	}
	return err
}

// leftToLabels reports whether the settings say nothing about which variable has a role.
func (s headerScan) leftToLabels(role Role) bool {
	return s.names.Mapped(role) == "" && !s.names.Waived(role)
}

// addByStandardName finds a tracer whose name is not known.
func (s headerScan) addByStandardName(row *Row) error {
	if s.header.OnlyByName || !s.leftToLabels(row.Role) || s.names.Find(s.header, row.Role) != nil {
		return nil
	}
	var found []*store.Var
	for _, v := range s.file.Vars {
		if len(v.Dims) < 3 {
			continue
		}
		attrs, _ := v.Attrs() // Attributes that cannot be read name nothing.
		if slices.Contains(row.StandardNames, attrs.Text("standard_name")) && s.scanner.HasLevels(v) {
			found = append(found, v)
		}
	}
	switch len(found) {
	case 0:
		return nil
	case 1:
		return s.add(labelledKey(row.Role), found[0], true)
	}
	return fmt.Errorf("%s: both %s and %s could be the %s; choose in the settings (variables: {%s: NAME})",
		s.header.Path, found[0].Name, found[1].Name, row.Role, row.Role)
}

// explainMissingTracer notes why a variable that has the name of a tracer is no field.
func (s headerScan) explainMissingTracer() {
	for _, row := range s.names.tracers {
		for _, name := range row.Names {
			if v := s.file.Var(name); v != nil && s.header.Vars[name] == nil && s.header.whyNoTracer == "" {
				s.header.whyNoTracer = s.scanner.WhyNoField(v)
			}
		}
	}
}

// addPositions finds the 2-D longitude and latitude that a variable's coordinates name, if their names are not known.
func (s headerScan) addPositions() error {
	for _, v := range s.file.Vars {
		if s.header.Vars[v.Name] == nil {
			continue
		}
		attrs, _ := v.Attrs() // They were read when the variable was added.
		for _, name := range strings.Fields(attrs.Text("coordinates")) {
			position := s.file.Var(name)
			if position == nil || len(position.Dims) < 2 {
				continue
			}
			if s.header.Vars[name] != nil {
				return nil
			}
			var err error
			if labels, _ := position.Attrs(); field.IsLongitude(labels) {
				err = s.add(labelledLongitude, position, false)
			} else if field.IsLatitude(labels) {
				err = s.add(labelledLatitude, position, false)
			}
			if err != nil {
				return err
			}
		}
		if s.header.Vars[labelledLatitude] != nil {
			break
		}
	}
	return nil
}

// addMeasure finds the area or the volume that the cell_measures of the first tracer name.
func (s headerScan) addMeasure(kind string, role Role) error {
	tracer, row := s.names.firstTracer(s.header), s.names.byRole[role]
	if tracer == nil || row == nil || !s.leftToLabels(role) {
		return nil
	}
	attrs, _ := s.file.Var(tracer.Name).Attrs() // They were read when the tracer was added.
	if v := s.file.Var(field.Measure(attrs, kind)); v != nil {
		return s.add(labelledKey(role), v, row.HasLevels)
	}
	return nil
}
