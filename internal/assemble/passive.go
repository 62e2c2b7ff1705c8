package assemble

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// This file finds the passive tracers that the settings ask for, and makes a quantity of each and of each sum.

// A passiveTracer is what has been decided about one of those.
type passiveTracer struct {
	// These say which files hold it in the units of its quantity.
	inRestarts, inOutput bool
	outputLabel          string
}

// passiveKey is the key of a tracer's variable in a header. No variable can have that name.
func passiveKey(name string) string { return "/tracer/" + name }

// fluxSuffix makes the role of a tracer's flux of its name.
const fluxSuffix = "-flux"

// withTracerFluxes returns the catalog with a row for each flux of a passive tracer that the settings give.
func (c Catalog) withTracerFluxes(s namelist.Settings) Catalog {
	models := slices.Clone(c.Models)
	for _, key := range slices.Sorted(maps.Keys(mappingsOf(s))) {
		name, isFlux := strings.CutSuffix(key, fluxSuffix)
		if _, isSum := s.Sums[name]; !isFlux || !isSum && !s.WantedTracers().Covers(name) {
			continue
		}
		for n, m := range models {
			if !slices.ContainsFunc(m.Names, func(row Row) bool { return row.Role == Role(key) }) {
				extended := *m
				row := Row{Role: Role(key), TermOf: name, OnlyIfGiven: true, MayBeSteady: true, AtSurface: true}
				extended.Names = append(slices.Clone(m.Names), row)
				models[n] = &extended
			}
		}
	}
	c.Models = models
	return c
}

// addPassive notes the passive tracers of a file, and keeps the variables of those that are asked for.
func (s headerScan) addPassive() error {
	found := map[string]*store.Var{}
	for _, m := range s.catalog.Models {
		if m.Headers.Passive != nil {
			maps.Copy(found, m.Headers.Passive(s.header, s.file))
		}
	}
	maps.DeleteFunc(found, func(_ string, v *store.Var) bool {
		_, hasRole := s.wanted[v.Name]
		return hasRole || !s.scanner.HasLevels(v)
	})
	s.header.PassiveNames = slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		return slices.Index(s.file.Vars, found[a]) - slices.Index(s.file.Vars, found[b])
	})
	wanted := s.in.Settings.WantedTracers()
	for _, name := range wanted {
		if v := s.file.Var(name); found[name] == nil && v != nil && !s.header.OnlyByName && s.scanner.HasLevels(v) {
			found[name] = v
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if wanted.Covers(name) {
			if err := s.add(passiveKey(name), found[name], true); err != nil {
				return err
			}
		}
	}
	return nil
}

// PassiveNames returns the passive tracers that the run's files show, each once.
func (in *Input) PassiveNames() (names []string) {
	for _, d := range in.Sets {
		if len(d.PassiveNames) > 0 && in.useOf(d) != Skipped {
			names = ocean.AppendNew(names, d.PassiveNames...)
		}
	}
	return names
}

func (in *Input) useOf(d *Dataset) Use {
	if in.Model.Sort == nil {
		return AsOutput
	}
	use, _ := in.Model.Sort(in, d)
	return use
}

// addPassiveTracers adds the tracers and the sums of the settings to the run.
func addPassiveTracers(in *Input) error {
	settings, names := in.Settings, in.Settings.WantedTracers()
	if at := slices.Index(names, namelist.AllNames); at >= 0 {
		shown := in.PassiveNames()
		if shown == nil {
			return errors.New("the files show no passive tracer; add their restarts or their output, " +
				"or give the name of each tracer with --tracers")
		}
		isNamed := func(name string) bool { return slices.Contains(names, name) }
		names = slices.Replace(names, at, at+1, slices.DeleteFunc(shown, isNamed)...)
	}
	for _, name := range names {
		if err := addPassiveTracer(in, name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Sums)) {
		if err := addSum(in, name, settings.Sums[name]); err != nil {
			return err
		}
	}
	for _, row := range in.Names.rows {
		if !row.OnlyIfGiven || row.Units != nil {
			continue
		}
		q := in.Run.Quantities.Named(row.TermOf)
		if q == nil {
			return fmt.Errorf("settings: %s is not the flux of any tracer that was asked for; %s",
				row.Role, suggest.Among(row.TermOf, names))
		}
		row.Units = fluxUnitsOf(q.Content.Units)
	}
	return nil
}

// addQuantity completes a passive quantity that has some units of content, and adds it to the run.
func addQuantity(in *Input, q ocean.Quantity, content ocean.Units) (*ocean.Quantity, error) {
	isTaken := func(other *ocean.Quantity) bool {
		return other.Name == q.Name || other.Tracer != nil && other.Tracer.Name == q.Name
	}
	if slices.ContainsFunc(in.Run.Quantities, isTaken) {
		return nil, fmt.Errorf("the name %s is taken by another quantity, so no tracer or sum can have it; "+
			"leave it out, or rename it", q.Name)
	}
	const usualShare = 1e-9
	q.Family, q.YearlyShare = ocean.Passive, cmp.Or(in.Settings.TracerTol, new(usualShare))
	q.Content, q.Rate = ocean.Conversion{Units: content}, ocean.Conversion{Units: content.Per("m-2 s-1")}
	return in.Run.Quantities.Add(q), nil
}

func addPassiveTracer(in *Input, name string) error {
	var inRestart, inOutput *field.Variable
	for _, d := range in.Sets {
		switch v := d.Vars[passiveKey(name)]; {
		case v == nil:
		case in.useOf(d) == AsPart:
			inRestart = cmp.Or(inRestart, v)
		case in.useOf(d) == AsOutput && (inOutput == nil || !inOutput.Time.Sound()):
			inOutput = v
		}
	}
	if inRestart == nil && inOutput == nil {
		if shown := in.PassiveNames(); shown != nil {
			return fmt.Errorf("no file has the 3-D tracer %q; %s", name, suggest.Among(name, shown))
		}
		return fmt.Errorf("no file has the 3-D tracer %q; add the restarts or the output of the tracers", name)
	}
	tracer, label, err := chooseUnits(in, name, inRestart, inOutput)
	if err != nil {
		return err
	}
	units, content := tracerUnits(label)
	q, err := addQuantity(in, ocean.Quantity{
		Name: name, Description: "inventory of " + name, OnlyContent: !in.Settings.Conserved.Covers(name),
		Tracer: &ocean.Tracer{Name: name, Units: units, AnySize: true},
	}, content)
	in.passive[q] = tracer
	return err
}

// addSum adds a weighted sum of tracers. It has the units of the first of them by name.
func addSum(in *Input, name string, weights map[string]float64) error {
	sum := ocean.Quantity{Name: name, Description: "inventory of " + name + ", a weighted sum of tracers"}
	for _, part := range slices.Sorted(maps.Keys(weights)) {
		sum.Addends = append(sum.Addends, ocean.Addend{Quantity: in.Run.Quantities.Named(part), Weight: weights[part]})
	}
	first := sum.Addends[0].Quantity
	for _, part := range sum.Addends {
		if other := part.Quantity; other.Content.Units != first.Content.Units {
			in.Warn("the sum %s has the units of %s (%s), but %s is in %s; check that its weight converts it",
				name, first.Name, first.Tracer.Units.Text(), other.Name, other.Tracer.Units.Text())
		}
	}
	_, err := addQuantity(in, sum, first.Content.Units)
	return err
}

// notePassiveLeftOut names the tracers that are not summed, and those that have no part in any verdict.
func notePassiveLeftOut(in *Input) {
	quantities := in.Run.Quantities
	if list := listPassive(in, func(name string) bool { return quantities.Named(name) != nil }); list != "" {
		in.Run.TracersNotSummed = "the passive tracers (" + list + "); --tracers all adds them"
	}
	isJudged := func(name string) bool { return quantities.NeedBudgetOf(quantities.Named(name)) }
	if list := listPassive(in, isJudged); list != "" {
		in.Run.TracersNotJudged = "the passive tracers (" + list + "); --conserved NAME,... checks those that " +
			"should be conserved"
	}
}

// listPassive words the passive tracers that fail a test. If the files show none, it words the sign that the
// run has some. It returns "" if there is nothing to say.
func listPassive(in *Input, passes func(name string) bool) string {
	const mostNamed = 8
	names := in.PassiveNames()
	if names == nil && len(in.passive) == 0 {
		return in.Setup.Active[in.Model.PassiveProcess]
	}
	return firstFew(slices.DeleteFunc(names, passes), mostNamed)
}
