package assemble

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

var dye = ocean.Quantity{Name: "colour", Tracer: &ocean.Tracer{Name: "dye"}}

func TestAMinimalModelIsEnough(t *testing.T) {
	dir := oneFile("height surface heating").save(t)
	for _, settings := range []string{
		"", "free-surface: linear", "sampling: weighted-mean", "{time-step: 3600, processes: {}, transports: true}",
		"topology: {cyclic: x, fold: T}", "variables: {temperature: brine}", "mesh: " + dir,
	} {
		run := open(t, minimalPond(), settings, dir)
		s := run.Series[0]
		wantEqual(t, "states", len(s.States), 2)
		wantEqual(t, "has heat", s.Has(s.Quantities.Named(ocean.Heat)), true)
		wantEqual(t, "has salt", s.Has(s.Quantities.Named(ocean.Salt)), false)
		if terms, _, err := s.Transports(); terms != nil || err != nil {
			t.Errorf("with %q the transports are %v, with the error %v", settings, terms, err)
		}
		if regions, err := run.Regions(s.Mesh); regions != nil || err != nil {
			t.Errorf("with %q the regions are %v, with the error %v", settings, regions, err)
		}
	}
	wantRefusal(t, minimalPond(), "variables: {temperature: none}", dir, "no output with 3-D temperature")
	wantRefusal(t, minimalPond(), "variables: {ssh: surface}", dir, `there is no quantity "ssh"`)
	wantRefusal(t, minimalPond(), "processes: {spring: true}", dir, `there is no process "spring"`)
}

func TestAFaultyModelIsRefusedWithItsFault(t *testing.T) {
	adding := func(row Row) func(*Model) { return func(m *Model) { m.Names = append(m.Names, row) } }
	partOfNothing := Row{Role: "bit", TermOf: ocean.Heat, PartOf: "all", Units: &field.UnitTable{}}
	dir := oneFile("").save(t)
	for phrase, spoil := range map[string]func(*Model){
		`"leak" is a term of "haet", which is no quantity`: adding(Row{Role: "leak", TermOf: "haet"}),
		`"dye" is the tracer of "colour", which is no`:     adding(Row{Role: "dye", TracerOf: "colour"}),
		`"dye" is the tracer of "volume", which is no`:     adding(Row{Role: "dye", TracerOf: ocean.Volume}),
		`"dye" is a second tracer of "heat"`:               adding(Row{Role: "dye", TracerOf: ocean.Heat}),
		`"ssh" is in the table twice`:                      adding(Row{Role: SSH}),
		`"flow" has a Place`:                               adding(Row{Role: "flow", Place: ocean.East}),
		`"bit" is part of "all"`:                           adding(partOfNothing),
		`"glow" is a term with no Units`:                   adding(Row{Role: "glow", TermOf: ocean.Heat}),
		`has no role`:                                      adding(Row{}),

		`no row is the tracer of any quantity`: func(m *Model) { m.Names = m.Names[2:] },
		`its further quantity "colour"`:        func(m *Model) { m.Further = []ocean.Quantity{dye} },
		`two quantities called "heat"`:         func(m *Model) { m.Further = []ocean.Quantity{{Name: ocean.Heat}} },
		`"spring" opens "haet"`:                func(m *Model) { m.Processes[0].Opens = []string{"haet"} },
		`no Detect`:                            func(m *Model) { m.Detect = nil },
		`no Mesh`:                              func(m *Model) { m.Mesh = nil },
		`Constants`:                            func(m *Model) { m.Constants.Cp = 0 },
	} {
		m := pond()
		spoil(m)
		wantRefusal(t, m, "", dir, phrase)
	}
	if _, err := Open(t.Context(), []string{dir}, optionsFor(t, "")); err == nil {
		t.Error("a catalog with no model is accepted")
	}
}

func TestAMeshThatIsLackingIsAnError(t *testing.T) {
	m, dir := pond(), oneFile("").save(t)
	m.Mesh = func(*Input, *SeriesSample) (*ocean.Mesh, error) { return nil, nil }
	wantRefusal(t, m, "", dir, "there is no mesh for it")

	m.Mesh = func(in *Input, sample *SeriesSample) (*ocean.Mesh, error) { return pondMesh(in, sample, 0) }
	wantRefusal(t, m, "", dir, "the mesh has no cell thickness")
	open(t, m, "", oneFile("height").save(t))
}

func TestAModelMayUseRolesThatItsTableLacks(t *testing.T) {
	m := pond()
	m.Output = func(o *Output) error {
		f, err := o.In.Names.InUsualUnits(Area, (&field.Variable{Labels: field.Labels{Units: "m2"}}).Field(0))
		wantEqual(t, "factor", f.Factor, 1)
		o.Series.Terms = append(o.Series.Terms, &ocean.Term{
			Role: "own", Quantity: o.Series.Quantities[0], Records: make([]ocean.TermRecord, 2),
		})
		return err
	}
	terms := open(t, m, "", oneFile("").save(t)).Series[0].Terms
	wantEqual(t, "roles", listOf(terms, func(term *ocean.Term) string { return term.Role }), "own")
}

func TestAFurtherQuantityGetsItsTracerAndItsTerms(t *testing.T) {
	m := minimalPond()
	m.Further = []ocean.Quantity{dye}
	m.Names = append(m.Names,
		Row{Role: "dye", TracerOf: dye.Name, HasLevels: true, Names: []string{"dye"}},
		Row{Role: "dye-flux", TermOf: dye.Name, Names: []string{"dyeing"}, Units: &field.UnitTable{}})
	s := open(t, m, "", oneFile("dye dyeing").save(t)).Series[0]
	wantEqual(t, "tracer", tracerOf(s, 1, dye.Name).Name(), "dye")
	wantEqual(t, "input", choice(s.Choices, "colour input"), "dyeing")
	wantEqual(t, "factor", s.Terms[0].Records[0].ToAmount, 1)
}

func TestTheFirstModelThatClaimsTheFilesReadsThem(t *testing.T) {
	other, claimant, last := minimalPond(), pond(), minimalPond()
	other.Detect = func(*Input) bool { return false }
	claimant.Advice.Model = "the pond"

	// Only the second model knows this standard name.
	files := oneFile("")
	files["p_1d.nc"].Rename("warmth", "glow").Var("glow").Set("standard_name", "pond_warmth")
	paths := []string{files.save(t)}
	run, err := Open(t.Context(), paths, optionsFor(t, "", other, claimant, last))
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	wantEqual(t, "model", run.Advice.Model, "the pond")
	wantEqual(t, "temperature", choice(run.Series[0].Choices, ocean.Temperature), "glow")

	_, err = Open(t.Context(), paths, optionsFor(t, "", other))
	if err == nil || !strings.Contains(err.Error(), "not those of any model") {
		t.Errorf("with no claimant the error is %v", err)
	}
}
