package nemo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// request returns the output to ask of XIOS, for the run's version and switches.
func request(in *assemble.Input) ocean.Request {
	r := &requestWriter{in: in, Request: ocean.Request{Version: versionOf(in)}}
	isLinear := func(s *ocean.Series) bool { return s.Linear }
	r.linear = in.Setup.Linear.Value || slices.ContainsFunc(in.Run.Series, isLinear)

	fluxes, unavailable := r.fluxes()
	r.addFile("_budget_T", append(fieldsWith("instant", "toce", "soce", "e3t", "ssh"), fluxes...))
	r.note("Keep ln_mskland = .false.: it blanks the columns under ice shelves.")
	if in.Settings.Transports {
		r.addTransports()
	}
	if r.Version == "5.0" || r.Version == "" {
		r.addFile("_budget_scalar", fieldsWith("instant", "bgtemper"))
		r.note("From NEMO 5.0, asking for bgtemper turns on the model's own budget, " +
			"so that restarts can be checked too.")
	} else {
		r.note("Set ln_diahsb = .true. in namhsb, so that restarts can be checked too.")
	}
	r.noteLimits(unavailable)
	return r.Request
}

// A requestWriter puts a request together.
type requestWriter struct {
	ocean.Request
	in     *assemble.Input
	linear bool // whether the free surface is linear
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

// writtenFrom42 lists the fields that NEMO writes only from 4.2 on.
var writtenFrom42 = []string{"hfgeou", "sflx_rnf_cea"}

// fluxes returns the fluxes that the run's budget has, and the ids of those that its version cannot write.
func (r *requestWriter) fluxes() (fields []ocean.RequestedField, unavailable []string) {
	isOld := r.Version == "3.6" || r.Version == "4.0"
	for _, row := range names {
		if row.TermOf == "" || row.Place != ocean.Vertical || row.PartOf != "" || !r.runHas(row) {
			continue
		}
		switch id := row.Names[0]; {
		case isOld && slices.Contains(writtenFrom42, id):
			if !r.in.Setup.Uniform[row.Role].Known() {
				unavailable = append(unavailable, id)
			}
		case row.MayBeSteady:
			fields = append(fields, fieldsWith("once", id)...)
		default:
			fields = append(fields, fieldsWith("average", id)...)
		}
	}
	return fields, unavailable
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

func (r *requestWriter) addTransports() {
	ids := map[ocean.Place][]string{}
	for _, row := range names {
		ids[row.Place] = append(ids[row.Place], row.Names[0])
	}
	r.addFile("_budget_U", fieldsWith("average", ids[ocean.East]...))
	r.addFile("_budget_V", fieldsWith("average", ids[ocean.North]...))
	if r.Version == "5.0" {
		r.note("NEMO 5.0 never writes the diffusive transports, and with RK3 and FCT its advective ones are from " +
			"an early stage. Both must be mended in the model before hsbdiag locate can use them.")
	}
}

// noteLimits says what would keep the budget from closing, even with the request.
func (r *requestWriter) noteLimits(unavailable []string) {
	in := r.in
	if in.Run.Scheme != ocean.RK3 {
		r.note("With leapfrog, snapshots are one step early, so only the restarts close to round-off.")
	}
	if r.linear {
		r.note("A linear free surface does not conserve heat or salt, whatever is written.")
	}
	if !in.Setup.ProcessesKnown {
		r.note("No namelist was found, so the fluxes of rivers, ice shelves and geothermal heating are here only " +
			"if the run writes them already.")
	}
	if unavailable != nil {
		r.note("NEMO %s cannot write %s, so only the restarts can close.", r.Version, strings.Join(unavailable, " or "))
	}
	for _, gap := range assemble.OpenGaps(in).Of(in.Run.Quantities.Named(ocean.Heat)) {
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

// versionOf goes by the mesh, since the banner of ocean.output is not kept up to date.
// It returns "" if there is no one mesh.
func versionOf(in *assemble.Input) string {
	sets, _ := chooseMesh(in, nil)
	switch {
	case sets == nil:
		return ""
	case sets[0].Marks[hasXYCoordinates]:
		return "4.2"
	case sets[0].Attrs["Iperio"].Numbers != nil:
		return "5.0"
	case assemble.LookUpList(sets, "jperio") != nil:
		return "4.0"
	}
	return "3.6"
}
