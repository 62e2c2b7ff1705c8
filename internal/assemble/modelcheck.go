package assemble

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// check finds the mistakes in a catalog that would otherwise show as a panic, or as a term that is silently left out.
func (c Catalog) check() error {
	if len(c.Formats) == 0 || len(c.Models) == 0 {
		return errors.New("the catalog needs at least one format and one model")
	}
	for n, m := range c.Models {
		if err := m.check(); err != nil {
			return fmt.Errorf("model %d of the catalog (%s) is faulty: %w", n+1, m.Advice.Model, err)
		}
	}
	return nil
}

func (m *Model) check() error {
	switch {
	case m.Detect == nil:
		return errors.New("it has no Detect function")
	case m.Mesh == nil:
		return errors.New("it has no Mesh function")
	case !(m.Constants.Rho0 > 0 && m.Constants.Cp > 0):
		return errors.New("its Constants are not both positive")
	}
	quantities := ocean.NewQuantities(m.Further...)
	withIce := slices.Clone(quantities)
	withIce.AddIce(m.Constants)
	for n, row := range m.Names {
		if err := checkRow(row, m.Names[:n], withIce); err != nil {
			return fmt.Errorf("the row %q %w", row.Role, err)
		}
		isTotal := func(other Row) bool { return other.Role == row.PartOf && other.TermOf == row.TermOf }
		for _, role := range row.Repeats {
			isPart := func(other Row) bool { return other.Role == role && other.TermOf == row.TermOf }
			if !slices.ContainsFunc(m.Names, isPart) {
				return fmt.Errorf("the row %q repeats %q, which is no term of the same quantity", row.Role, role)
			}
		}
		if row.PartOf != "" && !slices.ContainsFunc(m.Names, isTotal) {
			return fmt.Errorf("the row %q is part of %q, which is no term of the same quantity", row.Role, row.PartOf)
		}
	}
	for _, p := range m.Processes {
		for _, name := range p.Opens {
			if quantities.Named(name) == nil {
				return fmt.Errorf("the process %q opens %q, which is no quantity", p.Name, name)
			}
		}
	}
	return m.checkTracers(quantities)
}

// checkRow returns an error that reads as the rest of a sentence about the row.
func checkRow(row Row, earlier []Row, quantities ocean.Quantities) error {
	hasSameRole := func(other Row) bool { return other.Role == row.Role }
	hasSameTracer := func(other Row) bool { return other.TracerOf == row.TracerOf }
	switch {
	case row.Role == "":
		return errors.New("has no role")
	case slices.ContainsFunc(earlier, hasSameRole):
		return errors.New("is in the table twice")
	case row.TermOf != "" && quantities.Named(row.TermOf) == nil:
		return fmt.Errorf("is a term of %q, which is no quantity", row.TermOf)
	case row.TermOf == "" && (row.Place != ocean.Vertical || row.PartOf != ""):
		return errors.New("has a Place or a PartOf, but is no term of any quantity")
	case row.TermOf != "" && row.Units == nil:
		return errors.New("is a term with no Units, so the labels of its variables would be ignored")
	case slices.ContainsFunc(row.HeldOf, func(name string) bool { return quantities.Named(name) == nil }):
		return fmt.Errorf("is a holding of %q, which are not all quantities", row.HeldOf)
	case row.TracerOf == "":
		return nil
	case quantities.WithTracers().Named(row.TracerOf) == nil:
		return fmt.Errorf("is the tracer of %q, which is no quantity that has a tracer", row.TracerOf)
	case slices.ContainsFunc(earlier, hasSameTracer):
		return fmt.Errorf("is a second tracer of %q", row.TracerOf)
	}
	return nil
}

// checkTracers lets a model do without the temperature or the salinity, but not without a tracer that it adds itself.
func (m *Model) checkTracers(quantities ocean.Quantities) error {
	for _, q := range quantities.Further() {
		if quantities.Named(q.Name) != q {
			return fmt.Errorf("it has two quantities called %q", q.Name)
		}
		if !slices.ContainsFunc(m.Names, func(row Row) bool { return row.TracerOf == q.Name }) {
			return fmt.Errorf("no row is the tracer of its further quantity %q", q.Name)
		}
	}
	if !slices.ContainsFunc(m.Names, func(row Row) bool { return row.TracerOf != "" }) {
		return errors.New("no row is the tracer of any quantity")
	}
	return nil
}
