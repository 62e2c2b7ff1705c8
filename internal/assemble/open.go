package assemble

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// Options say how a run is opened.
type Options struct {
	Catalog  Catalog
	Settings namelist.Settings
	// Comm is the ranks that share the work. All must make the same calls, on the run as well.
	Comm mpp.Comm
	// Progress may be nil.
	Progress Progress
}

// Open finds the run at the paths, each of which is a directory, a file or a pattern. It
// reads headers and meshes, but only samples the fields. The caller must close the run.
func Open(ctx context.Context, paths []string, o Options) (*ocean.Run, error) {
	if err := o.Settings.Validate(); err != nil {
		return nil, err
	}
	if err := o.Catalog.check(); err != nil {
		return nil, err
	}
	o.Catalog = o.Catalog.withTracerFluxes(o.Settings)
	threads, err := team.Threads(o.Comm)
	if err != nil {
		return nil, err
	}
	run := &ocean.Run{
		Comm: o.Comm, Threads: memory.Threads(cmp.Or(o.Settings.Threads, threads)),
		Memory: &memory.Account{}, Pool: store.NewPool(), Nests: map[string]string{},
	}
	in := &Input{
		Context: ctx, Settings: o.Settings, Run: run, Listings: &Listings{},
		Reader: run.NewReader(), Sweeper: sweep.New(run.Comm, run.Threads, run.Memory),
		progress: o.Progress, meshes: map[*Dataset]*ocean.Mesh{}, meshSets: map[*ocean.Mesh][]*Dataset{},
		passive: map[*ocean.Quantity]*passiveTracer{},
	}
	if in.progress == nil {
		in.progress = func(string, float64) {}
	}
	if err := assembleRun(in, paths, o.Catalog); err != nil {
		run.Close()
		return nil, err
	}
	in.Reader, in.Sweeper = nil, nil // The series keep hold of the input, but need none of its buffers.
	*in.Listings = Listings{}
	return run, nil
}

func assembleRun(in *Input, paths []string, c Catalog) error {
	headers, err := newHeaderReader(in, c)
	if err != nil {
		return err
	}
	in.headers = headers
	// Up to here a rank may be the only one to fail.
	err = headers.whileSharing(func() error { return identify(in, paths, headers) })
	err = team.Sign(in.Run.Comm, cmp.Or(checkUnread(in, headers), err))
	if err := team.Agree(in.Run.Comm, err, store.ErrCorrupt); err != nil {
		return err
	}
	if err := checkRanksSeeOneRun(in, headers.facts); err != nil {
		return err
	}
	completeSetup(in)
	if in.Model.Prepare != nil {
		if err := in.Model.Prepare(in); err != nil {
			return err
		}
	}
	if err := addIce(in, paths); err != nil {
		return err
	}
	if err := addPassiveTracers(in); err != nil {
		return err
	}
	if err := readAllSeries(in, streamsOfAllGrids(in, headers.catalog), paths); err != nil {
		return err
	}

	run := in.Run
	noteIceNotChecked(in)
	notePassiveLeftOut(in)
	run.Trends = func() ([]*ocean.TrendSet, error) { return findTrends(in) }
	run.Regions = (&regionFinder{in: in, headers: headers}).find
	if in.Settings.Regions != "" {
		run.Files = append(run.Files, in.Settings.Regions)
	}
	if in.Model.Request != nil {
		run.Request = in.Model.Request(in)
	}
	return nil
}

// identify reads the headers, finds the model that the files are from, and reads its setup.
func identify(in *Input, paths []string, headers *headerReader) error {
	if err := discover(in, paths, headers); err != nil {
		return err
	}
	models := headers.catalog.Models
	at := slices.IndexFunc(models, func(m *Model) bool { return m.Detect(in) })
	if at < 0 {
		return fmt.Errorf("%s: the files are not those of any model that hsbdiag knows", strings.Join(paths, ", "))
	}
	in.Model = models[at]
	if isArchive(in, headers.catalog) {
		archived := *in.Model
		archived.Advice = archived.Advice.ForArchive()
		in.Model = &archived
	}
	in.Run.Quantities = ocean.NewQuantities(in.Model.Further...)
	in.Run.Advice = in.Model.Advice
	in.Run.Faults = slices.Clone(in.Model.Faults)

	leaveOutForeignSettings(in, headers.catalog)
	names, err := newVocabulary(in.Model, mappingsOf(in.Settings))
	if err != nil {
		return err
	}
	in.Names = names
	for _, d := range slices.Concat(in.NamedMesh, in.Around()) {
		d.nameLabelledVariables(names)
	}
	if err := readTermFiles(in, headers); err != nil {
		return err
	}
	err = readSetups(in, headers.catalog)
	in.Run.Files = append(in.Run.Files, headers.files...)
	return err
}

// isArchive reports whether all the states were rewritten for an archive, whose user cannot run the model again.
func isArchive(in *Input, c Catalog) (hasStates bool) {
	for _, d := range in.Sets {
		if in.headers.names.firstTracer(d.Header) == nil && !c.namesRestart(filepath.Base(d.Path)) {
			continue
		}
		if !d.Archived {
			return false
		}
		hasStates = true
	}
	return hasStates
}

// readAllSeries makes a series of each stream that the settings ask for. With no stream, it reads a mesh alone.
func readAllSeries(in *Input, streams []*Stream, paths []string) error {
	run := in.Run
	if len(streams) == 0 {
		run.NoSeries = noSeriesError(in, paths)
		m, err := in.Model.Mesh(in, nil)
		if m == nil && err == nil {
			return run.NoSeries
		}
		return err
	}
	in.streams = streams
	var names []string
	var chosen []*Stream
	for _, stream := range streams {
		names = append(names, stream.SeriesName)
		if !strings.Contains(stream.SeriesName, in.Settings.From) {
			continue
		}
		series, err := stream.series()
		if err != nil {
			return err
		}
		if err := checkFinished(in, series); err != nil {
			return err
		}
		run.Series = append(run.Series, series)
		chosen = append(chosen, stream)
	}
	if len(run.Series) == 0 {
		return fmt.Errorf("no series has %q in its name; choose --from among %s",
			in.Settings.From, strings.Join(names, ", "))
	}
	tellSimulationsApart(run, chosen)
	noteOtherSimulations(run, streams, chosen)
	warnOfAbsentQuantities(in)
	for _, gap := range slices.Concat(OpenGaps(in)...) {
		if gap.Lateral {
			in.Warn("the budget is open: %s. The changes of the contents (bg*) include what enters that way, "+
				"so only the interior can be judged", gap.Why)
			continue
		}
		in.Warn("the budget is open: %s. The changes of the contents (bg*) include what enters that way, "+
			"so no residual is given", gap.Why)
	}
	return nil
}

func noSeriesError(in *Input, paths []string) error {
	const mostReasons = 4
	var reasons strings.Builder
	for _, skipped := range in.Run.Skipped[:min(len(in.Run.Skipped), mostReasons)] {
		fmt.Fprintf(&reasons, "\n  %s: %s", skipped.What, skipped.How)
	}
	first := in.Names.tracers[0]
	return fmt.Errorf("%s: found no %s, and no output with 3-D %s (such as %s); "+
		"give the run's restarts or %s, or %s%s",
		strings.Join(paths, ", "), in.Model.Advice.Restart, in.Names.tracerList(), first.Examples,
		in.Model.Advice.StateFiles, first.Role.Remedy(), reasons.String())
}
