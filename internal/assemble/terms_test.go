package assemble

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// noProcesses says that the run's processes are known, and are all off.
const noProcesses = "processes: {spring: false}\n"

// vocabularyWith returns a model's vocabulary, with a mapping for one role.
func vocabularyWith(t *testing.T, m *Model, role Role, mapping namelist.Mapping) *Vocabulary {
	t.Helper()
	v, err := newVocabulary(m, map[string]namelist.Mapping{string(role): mapping})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestAMappingReplacesTheNamesAndLeavesTheModelAlone(t *testing.T) {
	m := pond()
	mapped := vocabularyWith(t, m, SSH, namelist.Mapping{Name: "eta"})
	wantEqual(t, "mapped", strings.Join(mapped.Of(SSH), " "), "eta")
	waived := vocabularyWith(t, m, SSH, namelist.Mapping{Name: "none"})
	wantEqual(t, "waived", len(waived.Of(SSH)), 0)
	wantEqual(t, "the mapping of a waived role", waived.Mapped(SSH), "")
	wantEqual(t, "the name in advice", (&Input{Names: waived, Model: waived.model}).nameFor(SSH), "surface")
	wantRefusal(t, m, "variables: {heat-flx: q}", oneFile("").save(t), "heat-flux")
}

func TestUnitsComeFromTheSettingsThenTheLabelThenTheConvention(t *testing.T) {
	const refused = 0
	m := pond()
	m.Conventions["large"] = Convention{Factor: 8}
	for name, c := range map[string]struct {
		variable, label, given, doubt string
		want                          float64
	}{
		"no label":              {variable: "heating", want: 1},
		"label":                 {variable: "heating", label: "Eighths", want: 0.125},
		"settings":              {variable: "heating", label: "eighths", given: "W/m^2", want: 1},
		"unknown label":         {variable: "heating", label: "furlongs", want: refused},
		"convention":            {variable: "large", want: 8},
		"label over convention": {variable: "large", label: "W/m2", want: 1},
		"doubted label":         {variable: "heating", label: "eighths", doubt: "it never is", want: refused},
		"settled doubt":         {variable: "heating", given: "eighths", doubt: "it never is", want: 0.125},
	} {
		v := vocabularyWith(t, m, "heat-flux", namelist.Mapping{Units: c.given})
		v.byRole["heat-flux"].UnitsDoubt = c.doubt
		got, err := v.unitFactor("heat-flux", &field.Variable{Name: c.variable, Labels: field.Labels{Units: c.label}})
		wantEqual(t, name, got, c.want)
		wantEqual(t, name+" is refused", err != nil, c.want == refused)
	}
}

func TestASignIsTakenOnlyIfNothingContradictsIt(t *testing.T) {
	const refused = 0
	up, into := field.Labels{Positive: "up"}, field.Labels{StandardName: "water_flux_into_sea_water"}
	for n, c := range []struct {
		role            Role
		variable, given string
		labels          field.Labels
		want            float64
	}{
		{role: "water-flux", variable: "rain", want: 1},
		{role: "water-flux", variable: "drying", want: -1},
		{role: "water-flux", variable: "drying", labels: into, want: refused},
		{role: "water-flux", variable: "drying", labels: into, given: "in", want: 1},
		{role: "water-flux", variable: "rain", given: "out", want: -1},
		{role: "water-flux", variable: "exchange", want: refused},
		{role: "water-flux", variable: "exchange", labels: up, want: -1},
		{role: "water-flux", variable: "exchange", labels: into, want: 1},
		{role: "water-flux", variable: "foreign", want: refused},
		{role: "heat-flux", variable: "foreign", want: 1},
		{role: "heat-flux", variable: "foreign", labels: up, want: -1},
		{role: "heat-flux", variable: "heating", labels: up, want: refused},
		{role: "spring-heat", variable: "spring", labels: up, want: 1}, // Up from the floor is into the ocean.
	} {
		v := vocabularyWith(t, pond(), c.role, namelist.Mapping{Positive: c.given})
		variable := &field.Variable{Name: c.variable, Labels: c.labels}
		got, err := v.inwardSign(v.byRole[c.role], variable, v.model.Conventions[c.variable].Sign)
		if got != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("case %d: the sign is %g, with the error %v; want %g", n, got, err, c.want)
		}
	}
}

func TestATermIsConvertedToAnInwardAmount(t *testing.T) {
	files := oneFile("height heating drying")
	files["p_1d.nc"].Var("heating").Set("units", "eighths")
	s := open(t, pond(), noProcesses, files.save(t)).Series[0]
	wantEqual(t, "heat", s.Terms[0].Records[1].ToAmount, 0.125/pondRho0/pondCp)
	wantEqual(t, "water", s.Terms[1].Records[1].ToAmount, -1.0/pondRho0)
	wantEqual(t, "period", s.Terms[0].Records[1].Period.Seconds(), 86400)
	wantEqual(t, "volume input", choice(s.Choices, "volume input"), "- drying")
	wantEqual(t, "gaps", gapTerms(s, ocean.Heat)+gapTerms(s, ocean.Volume), "")
}

func TestPartsStandInForATotalOnlyIfTheyAreAllThere(t *testing.T) {
	for _, c := range []struct {
		variables, settings, input, gaps string
		certain                          bool
	}{
		{variables: "heating sunshine breeze", input: "heating"},
		{variables: "sunshine breeze", input: "sunshine + breeze", gaps: "heating"},
		{variables: "sunshine breeze", settings: "variables: {heat-flux: none}", input: "sunshine + breeze"},
		{variables: "sunshine", gaps: "heating", certain: true},
	} {
		s := open(t, pond(), noProcesses+c.settings, oneFile("height rain "+c.variables).save(t)).Series[0]
		wantEqual(t, c.variables+": input", choice(s.Choices, "heat input"), c.input)
		wantEqual(t, c.variables+": gaps", gapTerms(s, ocean.Heat), c.gaps)
		for _, gap := range gapsOf(s, ocean.Heat) {
			wantEqual(t, c.variables+": certain", gap.Certain, c.certain)
		}
	}
}

func TestAProcessDecidesWhetherItsTermIsNeeded(t *testing.T) {
	const active = "processes: {spring: true}"
	without, with := oneFile("height heating").save(t), oneFile("height heating spring").save(t)
	series := func(settings, dir string) *ocean.Series { return open(t, pond(), settings, dir).Series[0] }
	wantEqual(t, "on", gapTerms(series(active, without), ocean.Heat), "spring")
	wantEqual(t, "off", gapTerms(series(noProcesses, without), ocean.Heat), "")
	wantEqual(t, "not known", gapTerms(series("", without), ocean.Heat), "processes")
	wantEqual(t, "written but off", series(noProcesses, with).Terms[1].Off, true)
	wantEqual(t, "written and on", series(active, with).Terms[1].Off, false)
	wantEqual(t, "written and not known", series("", with).Terms[1].Off, false)
}

func TestAUniformTermStandsInForAFieldThatIsNotWritten(t *testing.T) {
	m := pond()
	m.Setup = func(in *Input) error {
		in.Setup.Active["spring"] = "a switch"
		in.Setup.Uniform["spring-heat"] = Fact[float64]{Value: 3, Source: "spring_rate"}
		return nil
	}
	dir := oneFile("heating").save(t)
	term := open(t, m, "", dir).Series[0].Terms[1]
	wantEqual(t, "name", term.Name, "spring_rate")
	wantEqual(t, "steady", term.Steady, true)
	wantEqual(t, "rate", term.Uniform, 3.0/pondRho0/pondCp)

	wantEqual(t, "terms with the process off", len(open(t, m, noProcesses, dir).Series[0].Terms), 1)
	wantEqual(t, "written", open(t, m, "", oneFile("heating spring").save(t)).Series[0].Terms[1].Name, "spring")
	wantEqual(t, "terms if none changes in time", len(open(t, m, "", oneFile("").save(t)).Series[0].Terms), 0)
}

func TestOneRecordWithNoTimeMayBeASteadyTerm(t *testing.T) {
	files := oneFile("heating")
	files["p_1d.nc"].Add("spring", pondSurface, 1)
	wantEqual(t, "steady", open(t, pond(), "", files.save(t)).Series[0].Terms[1].Steady, true)
}

func TestSomeTermsBelongOnlyToALinearFreeSurface(t *testing.T) {
	dir := oneFile("surface heating diluting").save(t)
	for kind, want := range map[string]string{"linear": "heating + diluting", "nonlinear": "heating"} {
		wantEqual(t, kind, choice(open(t, pond(), "free-surface: "+kind, dir).Series[0].Choices, "heat input"), want)
	}
}

func TestASnapshotOfAFluxIsAGap(t *testing.T) {
	files := oneFile("height heating rain")
	files["p_1d.nc"].Var("heating").Set("cell_methods", "time: point")
	s := open(t, pond(), noProcesses, files.save(t)).Series[0]
	wantEqual(t, "why", gapsOf(s, ocean.Heat)[0].Why, "heating is a snapshot, not a time mean")
}

func TestFluxesComeOnlyFromCompanionsOfTheSameRun(t *testing.T) {
	forcing := pondFile("heating", 1, 2)
	delete(forcing.Var("heating").Attrs, "cell_methods")
	for name, c := range map[string]struct {
		companion folder
		input     string
	}{
		"same run":         {folder{"p_1d_flux.nc": pondFile("heating", 1, 2)}, "heating"},
		"other experiment": {folder{"q_1d_flux.nc": pondFile("heating", 1, 2)}, ""},
		"other time":       {folder{"p_1d_flux.nc": pondFile("heating", 8, 9)}, ""},
		"other grid":       {folder{"p_1d_flux.nc": pondFile("heating", 1, 2).Slice("x", 0, 2)}, ""},
		"forcing":          {folder{"weather.nc": forcing}, ""},
	} {
		c.companion["p_1d.nc"] = pondFile("warmth brine", 1, 2)
		wantEqual(t, name, choice(open(t, pond(), "", c.companion.save(t)).Series[0].Choices, "heat input"), c.input)
	}
}

func TestTransportsAreFoundOnlyWhenAskedFor(t *testing.T) {
	files := oneFile("heating eastward")
	s := open(t, pond(), "", files.save(t)).Series[0]
	wantEqual(t, "input", choice(s.Choices, "heat input"), "heating")
	terms, gaps, err := s.Transports()
	if err != nil || len(terms) != 1 {
		t.Fatalf("the transports are %v, with the error %v", terms, err)
	}
	wantEqual(t, "place", terms[0].Place, ocean.East)
	wantEqual(t, "gap", gaps.Of(terms[0].Quantity)[0].Term, "northward")

	files["p_1d.nc"].Var("eastward").Set("units", "furlongs")
	if _, _, err := open(t, pond(), "", files.save(t)).Series[0].Transports(); err == nil {
		t.Error("a transport in unknown units is accepted")
	}
}
