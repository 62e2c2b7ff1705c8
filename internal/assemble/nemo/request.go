package nemo

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// request returns the output to ask of XIOS, for the run's version and switches.
func request(in *assemble.Input) ocean.Request {
	r := &requestWriter{in: in, versions: versionsOf(in.Setup)}
	if names := r.versions.names(); len(names) == 1 {
		r.Version = names[0]
	} else {
		r.note("Nothing tells whether the run is from NEMO %s, so only the fields that all of them have are "+
			"here. Its ocean.output or its namelists would tell.", strings.Join(names, " or "))
	}
	isLinear := func(s *ocean.Series) bool { return s.Linear }
	r.linear = in.Setup.Linear.Value || slices.ContainsFunc(in.Run.Series, isLinear)

	r.addFile("_budget_T", append(fieldsWith("instant", "toce", "soce", "e3t", "ssh"), r.fluxes()...))
	r.note("Keep ln_mskland = .false.: it blanks the columns under ice shelves.")
	if in.Settings.Transports || r.judgesParts() {
		r.addTransports()
	}
	scalars := append([]string{"bgtemper"}, r.addIce()...)
	r.addPassive()
	if in.Settings.Trends {
		r.addTrends()
	}
	if r.versions&v50 != 0 {
		r.addFile("_budget_scalar", fieldsWith("instant", scalars...))
		r.note("From NEMO 5.0, asking for bgtemper turns on the model's own budget, " +
			"so that restarts can be checked too.")
	}
	if r.versions&upTo42 != 0 {
		r.note("Up to NEMO 4.2, set ln_diahsb = .true. in namhsb, so that restarts can be checked too.")
	}
	r.noteLimits()
	return r.Request
}

// A requestWriter puts a request together.
type requestWriter struct {
	ocean.Request
	in       *assemble.Input
	versions versionSet // that the run may be from
	linear   bool       // whether the free surface is linear
}

func (r *requestWriter) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// addFile numbers the files from 91. NEMO names only the files whose ids are "file" and a number, in 3.6 up to 99.
func (r *requestWriter) addFile(suffix string, fields []ocean.RequestedField) {
	r.Files = append(r.Files, ocean.RequestedFile{
		ID: fmt.Sprint("file", 91+len(r.Files)), Suffix: suffix, Frequency: frequencyOf(r.in.Run), Fields: fields,
	})
}

func fieldsWith(operation string, ids ...string) (fields []ocean.RequestedField) {
	for _, id := range ids {
		fields = append(fields, ocean.RequestedField{ID: id, Operation: operation})
	}
	return fields
}

// writtenIn lists the fields that only some versions both define and write. NEMO 3.6 defines hflx_rnf_cea, and
// versions from 4.2 define hflx_isf_cea, but they never write them.
var writtenIn = map[string]versionSet{
	"hflx_rnf_cea": from40, "sflx_rnf_cea": from42, "hfgeou": from42,
	"fwfisf": upTo40, "hflx_isf_cea": v40,
	"fwfisf_cav": from42, "qoceisf_cav": from42, "qhcisf_cav": from42,
	"fwfisf_par": from42, "qoceisf_par": from42, "qhcisf_par": from42,
	"uadv_heattr": from40, "vadv_heattr": from40, "uadv_salttr": from40, "vadv_salttr": from40,
	"udiff_salttr": from40, "vdiff_salttr": from40,
}

// available returns those of some fields that every possible version has. It notes the others, with
// what follows from doing without them.
func (r *requestWriter) available(ids []string, consequence string) (found []string) {
	var never []string
	for _, id := range ids {
		switch versions := cmp.Or(writtenIn[id], allVersions); {
		case r.versions.within(versions):
			found = append(found, id)
		case r.versions&versions == 0:
			never = append(never, id)
		default:
			r.note("With NEMO %s, add %s.", strings.Join((r.versions&versions).names(), " or "), id)
		}
	}
	if never != nil {
		r.note("NEMO %s cannot write %s, so %s.",
			strings.Join(r.versions.names(), " or "), strings.Join(never, " or "), consequence)
	}
	return found
}

// fluxes returns the fluxes that the run's budget has, and its version can write.
func (r *requestWriter) fluxes() (fields []ocean.RequestedField) {
	var ids []string
	operations := map[string]string{}
	for _, row := range oceanNames {
		if !row.IsInput() || !r.runHas(row) {
			continue
		}
		id := row.Names[0]
		if r.in.Setup.Uniform[row.Role].Known() && !r.versions.within(writtenIn[id]) {
			continue // The namelist gives its value.
		}
		ids = append(ids, id)
		if row.MayBeSteady {
			operations[id] = "once"
		}
	}
	for _, id := range r.available(ids, "only the restarts can close") {
		fields = append(fields, fieldsWith(cmp.Or(operations[id], "average"), id)...)
	}
	return fields
}

// runHas reports whether the run has a term. If nothing gives its processes, it has those that it writes.
func (r *requestWriter) runHas(row assemble.Row) bool {
	setup := r.in.Setup
	switch {
	case row.OnlyLinear:
		return r.linear
	case row.Process == "" || setup.Active[row.Process] != "":
		return true
	}
	isTheTerm := func(t *ocean.Term) bool { return t.Role == string(row.Role) }
	writesIt := func(s *ocean.Series) bool { return slices.ContainsFunc(s.Terms, isTheTerm) }
	return !setup.ProcessesKnown && slices.ContainsFunc(r.in.Run.Series, writesIt)
}

// judgesParts reports whether a verdict would be on an interior or on regions, which need the transports.
func (r *requestWriter) judgesParts() bool {
	return r.in.HasOpenEdges() || r.in.Settings.Region != nil || r.in.Settings.Regions != ""
}

// addTransports asks for those of the water only where a part is judged, since they have levels.
func (r *requestWriter) addTransports() {
	ids := map[ocean.Place][]string{}
	for _, row := range oceanNames {
		isNeeded := r.in.Setup.Active[row.Unless] == "" && (!row.HasLevels || r.judgesParts())
		if row.Place != ocean.Vertical && isNeeded {
			ids[row.Place] = append(ids[row.Place], row.Names[0])
		}
	}
	const consequence = "hsbdiag locate cannot place a leak"
	r.addFile("_budget_U", fieldsWith("average", r.available(ids[ocean.East], consequence)...))
	r.addFile("_budget_V", fieldsWith("average", r.available(ids[ocean.North], consequence)...))
	if r.versions&v50 != 0 && r.in.Setup.Active[noDiffusion] == "" {
		r.note("NEMO 5.0 writes exact advective transports. It writes the diffusive ones with the triad operator " +
			"(ln_traldf_triad), but not with the standard iso-neutral one.")
	}
	if source := r.in.Setup.Active[boundaryLayer]; source != "" {
		r.note("No transport holds the fluxes of the bottom boundary layer (%s), so only the whole ocean closes.",
			source)
	}
}

// noteLimits says what would keep the budget from closing, even with the request.
func (r *requestWriter) noteLimits() {
	in := r.in
	if in.Scheme() != ocean.RK3 {
		r.note("With leapfrog, snapshots are one step early, so only the restarts close to round-off.")
	}
	if r.linear {
		r.note("A linear free surface does not conserve heat or salt, whatever is written.")
	}
	if !in.Setup.ProcessesKnown {
		r.note("No namelist was found, so the fluxes of rivers, ice shelves and geothermal heating are here only " +
			"if the run writes them already.")
	}
	for _, gap := range assemble.OutputGaps(in).Of(in.Run.Quantities.Named(ocean.Heat)) {
		r.note("Only the restarts can close: %s.", gap.Why)
	}
	for _, gap := range assemble.OpenGaps(in).Of(in.Run.Quantities.Named(ocean.Heat)) {
		if gap.Lateral {
			r.note("Only the interior closes, with the transports through its edges: %s. "+
				"Set ln_meshmask = .true., so that bdy_mesh.nc gives the rim.", gap.Why)
			continue
		}
		r.note("The budget stays open: %s.", gap.Why)
	}
}

var frequencyInName = regexp.MustCompile(`(?:^|_)(\d+)(ts|s|mi|h|d|mo?|y)(?:_|$)`)

// frequencyOf returns the frequency of the run's first stream that has one, as XIOS spells it.
func frequencyOf(run *ocean.Run) string {
	for _, series := range run.Series {
		match := frequencyInName.FindStringSubmatch(series.Name)
		if match == nil {
			continue
		}
		count, unit := match[1], match[2]
		if unit == "m" {
			unit = "mo"
		}
		return count + unit
	}
	return "1d"
}
