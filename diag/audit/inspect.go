package audit

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/model"
)

// An Inspection says what was found and how it will be read.
type Inspection struct {
	Mesh        MeshSummary     `json:"mesh"`
	OtherMeshes []MeshSummary   `json:"other_meshes"`
	Series      []SeriesSummary `json:"series"`
	Choices     []Choice        `json:"choices"`
	Skipped     []Choice        `json:"skipped"`
	Warnings    []string        `json:"warnings"`
	Provenance  Provenance      `json:"provenance"`
}

// A Choice is a decision about how to read a run, with its grounds.
type Choice struct {
	What string `json:"what"`
	How  string `json:"how"`
}

func choicesOf(made []model.Choice) []Choice {
	choices := make([]Choice, len(made))
	for n, c := range made {
		choices[n] = Choice{c.What, c.How}
	}
	return choices
}

// A MeshSummary describes a mesh. Each point of the ocean is counted once.
type MeshSummary struct {
	Name       string   `json:"name"`
	Nx         int      `json:"nx"`
	Ny         int      `json:"ny"`
	Nz         int      `json:"nz"`
	WetColumns int      `json:"wet_columns"`
	WetCells   int      `json:"wet_cells"`
	Area       float64  `json:"area_m2"`
	Volume     float64  `json:"volume_m3,omitempty"` // at rest
	Choices    []Choice `json:"choices"`
}

// A SeriesSummary describes a series.
type SeriesSummary struct {
	Name     string   `json:"name"`
	Sampling string   `json:"sampling"` // restart, snapshot, mean or weighted-mean
	Records  int      `json:"records"`
	First    string   `json:"first,omitempty"`
	Last     string   `json:"last,omitempty"`
	Calendar string   `json:"calendar,omitempty"`
	Files    int      `json:"files"`
	Choices  []Choice `json:"choices"`
	// Missing is what keeps its budget from closing.
	Missing []Gap `json:"missing"`
}

// Inspect describes the run. Of the series it reads one record of each flux.
func (a *Audit) Inspect(ctx context.Context) (*Inspection, error) {
	r := &Inspection{
		Series: []SeriesSummary{}, Choices: choicesOf(a.run.Choices), Skipped: choicesOf(a.run.Skipped), Provenance: a.Provenance(),
	}
	for _, m := range a.run.Meshes {
		summary, err := a.inspectMesh(ctx, m)
		if err != nil {
			return nil, err
		}
		r.OtherMeshes = append(r.OtherMeshes, summary)
	}
	r.Mesh, r.OtherMeshes = r.OtherMeshes[0], r.OtherMeshes[1:]
	for _, s := range a.run.Series {
		summary, err := a.inspectSeries(ctx, s)
		if err != nil {
			return nil, err
		}
		r.Series = append(r.Series, summary)
	}
	r.Warnings = a.Warnings()
	return r, nil
}

func (a *Audit) inspectMesh(ctx context.Context, m *model.Mesh) (MeshSummary, error) {
	o, err := a.newOcean(m, m.Mask, m.Surface, m.Area)
	if err != nil {
		return MeshSummary{}, err
	}
	s := MeshSummary{m.Name, m.Nx, m.Ny, m.Nz, o.columns, m.Mask.Count(), o.area.Hi, 0, choicesOf(m.Choices)}
	rest, err := m.Rest()
	if err != nil {
		if len(a.run.Series) > 0 {
			err = nil // they bring their own thickness
		}
		return s, err
	}
	s.Choices = append(s.Choices, Choice{What: "thickness at rest", How: m.RestName()})
	err = a.sumStates(ctx, o, []*model.State{rest}, false, wants{}, func(_ int, t *totals) error {
		s.Volume = t.Volume.Hi
		return nil
	})
	return s, err
}

func (a *Audit) inspectSeries(ctx context.Context, s *model.Series) (SeriesSummary, error) {
	times := slices.CompactFunc(slices.Clone(s.States), func(a, b *model.State) bool { return a.Period == b.Period })
	summary := SeriesSummary{
		Name: s.Name, Sampling: string(s.Sampling), Records: len(times), Files: len(s.Files), Choices: choicesOf(s.Choices), Missing: []Gap{},
		First: s.Date(times[0].Period.Middle()), Last: s.Date(times[len(times)-1].Period.Middle()),
	}
	if s.Dated {
		summary.Calendar = s.Calendar.String()
	}
	if len(times) < len(s.States) {
		a.warn("%s has an overlap: some times are stored twice", s.Name)
	}
	gaps := gapsOf(slices.Concat(s.Gaps[:]...)...)
	b, err := a.openBook(s)
	for _, f := range s.Fluxes {
		var in *inflow
		if err == nil {
			in, err = a.sumFlux(ctx, b.ocean, f, 1)
		}
		if err == nil && in.records[0].unwritten && !f.Off {
			gaps = append(gaps, gapOf(f.Unwritten()))
		}
	}
	if s.Fluxes != nil {
		gaps = append(gaps, coarseness(s, b.early)...)
	}
	summary.Missing = withNew(summary.Missing, gaps...)
	return summary, err
}
