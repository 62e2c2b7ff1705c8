package assemble

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Role is what a variable is to the budget. It is also its key in the settings.
// The role of a tracer is the tracer's name.
type Role string

// The roles of the variables that describe the cells.
const (
	Thickness  Role = "thickness"
	CellVolume Role = "cell-volume"
	SSH        Role = "ssh"
	Area       Role = "area"
	Mask       Role = "mask"
)

// Remedy words the setting that would name a missing variable.
func (r Role) Remedy() string {
	return fmt.Sprintf("if it has another name, say so in the settings (variables: {%s: NAME})", r)
}

// A Row is one row of a model's table of names.
type Row struct {
	Role        Role
	Names       []string // best first
	ArchiveName string   // the one of them that CMIP uses, or ""
	Examples    string   // a few of the names, for a message; by default the first
	Units       *field.UnitTable
	HasLevels   bool

	// TracerOf names the quantity whose tracer this is. The next two fields are for tracers.
	TracerOf string
	// StandardNames find the tracer in a file in which no name is known.
	StandardNames []string
	// Convert may take the place of Units. It gives a field its Factor and Shift.
	Convert func(o *Output, f field.Field) (field.Field, error)

	// HeldOf names the quantities that this is a holding of. The next two fields are as in [ocean.Holding].
	HeldOf  []string
	Part    string
	Blanked float64

	// TermOf names the quantity that this adds to. The remaining fields are for terms.
	TermOf string
	Place  ocean.Place
	// Constants are those by which a value in the usual units is divided, to give an amount.
	Constants ocean.Constants
	// Process names the process that makes the term, or is "" if every run has it.
	Process string
	// Factor, unless it is 0, corrects a variable that the model is known to write wrongly.
	Factor float64

	// Meaning may say what the term is, for a message.
	Meaning string
	// Outward says that the variable is positive out of this quantity, whatever it is to others.
	Outward bool
	// PartOf is the role of a total that already holds the term. Its parts are only
	// used if the total is missing and they are all there.
	PartOf Role
	// IsSumOfParts says that the total is known to be no more than its parts. Each of those then counts by itself.
	IsSumOfParts bool
	// Repeats lists the roles whose terms this one holds again. It is never added beside them.
	Repeats []Role
	// StandsFor is the role of a term whose place this one takes if that is missing, Unless the run has some process.
	// It Lacks what some further processes bring. A transport is not needed either, if the run has the process Unless.
	StandsFor Role
	Unless    string
	Lacks     []string
	// Completes is the role of a stand-in that lacks this term. The term is added only beside that.
	Completes Role
	// IfUnwritten may say why the model leaves the term as fill, and what to do.
	IfUnwritten ocean.Gap
	// IfMissing and IfUncovered may say why the term has no records, at all or for some times, and what to do.
	IfMissing, IfUncovered ocean.Gap

	// OnlyIfGiven says that the term has no name of its own, and is there only if the settings give it.
	OnlyIfGiven bool
	// OnlyLinear says that only a run with a linear free surface has the term.
	OnlyLinear bool
	// AtSurface says that the term crosses the sea surface, so that "down" means "in".
	AtSurface bool
	// MayBeSteady says that one record with no time may stand for all time.
	MayBeSteady bool
	// SeldomZero says that a sudden 0 suggests a record that has not been written.
	SeldomZero bool
	// UnitsDoubt, if it is set, is why a label of other than the usual units is not believed.
	UnitsDoubt string
}

// IsInput reports whether the row is a term that enters a column from above or below in its own right.
func (r *Row) IsInput() bool {
	return r.TermOf != "" && r.Place == ocean.Vertical && r.PartOf == "" && r.StandsFor == "" && r.Completes == ""
}

func (r *Row) examples() string {
	if r.Examples == "" && len(r.Names) > 0 {
		return r.Names[0]
	}
	return r.Examples
}

// A Convention is how a variable departs from the rule that a term is positive into the
// ocean, and is in the usual units unless it is labelled.
type Convention struct {
	Sign Sign
	// Factor, if it is not 0, converts the variable to the usual units when it has no label.
	Factor float64
}

// A Sign is the direction in which a term is positive.
type Sign int

// The signs.
const (
	Inward Sign = iota
	Outward
	EitherWay // writers differ, so only the labels can tell
	BySetup   // versions of the model differ, so only [Setup.Signs] can tell
)

// A Vocabulary is a model's table of names, with the changes that the settings make.
type Vocabulary struct {
	model    *Model
	mappings map[string]namelist.Mapping
	rows     []*Row
	tracers  []*Row // the rows of tracers
	byRole   map[Role]*Row
}

// waiver is the name with which the settings say to do without a variable.
const waiver = "none"

func newVocabulary(m *Model, mappings map[string]namelist.Mapping) (*Vocabulary, error) {
	v := &Vocabulary{model: m, mappings: mappings, byRole: map[Role]*Row{}}
	var roles []string
	for _, row := range m.Names {
		row.Examples = row.examples()
		if v.Waived(row.Role) {
			row.Names = nil
		} else if name := v.Mapped(row.Role); name != "" {
			row.Names = []string{name}
		}
		v.rows = append(v.rows, &row)
		v.byRole[row.Role] = &row
		if row.TracerOf != "" {
			v.tracers = append(v.tracers, &row)
		}
		roles = append(roles, string(row.Role))
	}
	for _, key := range slices.Sorted(maps.Keys(mappings)) {
		if v.byRole[Role(key)] == nil {
			return nil, fmt.Errorf("settings: variables or terms: there is no quantity %q; %s",
				key, suggest.Among(key, roles))
		}
	}
	return v, nil
}

// Row returns the run's own copy of a row, for [Model.Prepare] to change.
func (v *Vocabulary) Row(role Role) *Row { return v.byRole[role] }

// Of returns the names that a role may have, best first.
func (v *Vocabulary) Of(role Role) []string {
	if row := v.byRole[role]; row != nil {
		return row.Names
	}
	return nil
}

// Waived reports whether the settings say to do without a role.
func (v *Vocabulary) Waived(role Role) bool { return v.mappings[string(role)].Name == waiver }

// Mapped returns the variable that the settings name for a role, or "".
func (v *Vocabulary) Mapped(role Role) string {
	if v.Waived(role) {
		return ""
	}
	return v.mappings[string(role)].Name
}

// GivenUnits returns the units that the settings state for a role, or "".
func (v *Vocabulary) GivenUnits(role Role) string { return v.mappings[string(role)].Units }

// modelNames returns the names that the model's own table has for a role, whatever the settings say.
func (v *Vocabulary) modelNames(role Role) []string {
	for _, row := range v.model.Names {
		if row.Role == role {
			return row.Names
		}
	}
	return nil
}

// nameFor returns the name by which advice speaks of a role.
func (in *Input) nameFor(role Role) string {
	row := in.Names.byRole[role]
	switch names := in.Names.modelNames(role); {
	case in.Names.Mapped(role) != "":
		return in.Names.Mapped(role)
	case row != nil && row.ArchiveName != "" && in.Model.Advice.UsesArchiveNames:
		return row.ArchiveName
	case len(names) > 0:
		return names[0]
	}
	return string(role)
}

// Find returns the best variable of a header for a role, or nil.
func (v *Vocabulary) Find(h *Header, role Role) *field.Variable {
	if all := v.findAll(h, role); len(all) > 0 {
		return all[0]
	}
	return nil
}

// findAll returns the variables of a header that could have a role, best first.
func (v *Vocabulary) findAll(h *Header, role Role) (found []*field.Variable) {
	for _, name := range v.Of(role) {
		candidate := h.Vars[name]
		if candidate == nil || candidate.Operation == field.Unusable {
			continue
		}
		if wantsLevels := v.byRole[role].HasLevels; wantsLevels && candidate.HasLevels() ||
			!wantsLevels && candidate.Grid.Nz == 1 {
			found = append(found, candidate)
		}
	}
	return found
}

// firstTracer returns the first tracer that a header has, or nil.
func (v *Vocabulary) firstTracer(h *Header) *field.Variable {
	for _, row := range v.tracers {
		if tracer := v.Find(h, row.Role); tracer != nil {
			return tracer
		}
	}
	return nil
}

// tracerList words the tracers for a message, as in "temperature or salinity".
func (v *Vocabulary) tracerList() string {
	var names []string
	for _, row := range v.tracers {
		names = append(names, string(row.Role))
	}
	return strings.Join(names, " or ")
}
