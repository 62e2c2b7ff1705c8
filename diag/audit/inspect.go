package audit

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// An Inspection says what was found, and how it will be read.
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

func choicesOf(made ocean.Choices) []Choice {
	choices := make([]Choice, len(made))
	for n, c := range made {
		choices[n] = Choice{What: c.What, How: c.How}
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

// Inspect describes the run. Of each series it reads only one record of each term.
func (a *Audit) Inspect(ctx context.Context) (*Inspection, error) {
	r := &Inspection{
		Series: []SeriesSummary{}, Choices: choicesOf(a.run.Choices), Skipped: choicesOf(a.run.Skipped),
		Provenance: a.Provenance(),
	}
	var meshes []MeshSummary
	for _, m := range a.run.Meshes {
		if m.RestErr != nil && len(a.run.Series) == 0 { // A series would bring its own thickness.
			return nil, m.RestErr
		}
		summary, err := summariseMesh(ctx, a.summer, m)
		if err != nil {
			return nil, err
		}
		meshes = append(meshes, summary)
	}
	r.Mesh, r.OtherMeshes = meshes[0], meshes[1:]
	for _, series := range a.run.Series {
		summary, err := summariseSeries(ctx, a.summer, a.run, series)
		if err != nil {
			return nil, err
		}
		r.Series = append(r.Series, summary)
	}
	r.Warnings = a.Warnings()
	return r, nil
}

func summariseMesh(ctx context.Context, summer *integrate.Summer, m *ocean.Mesh) (MeshSummary, error) {
	basin, err := summer.WholeBasin(m)
	if err != nil {
		return MeshSummary{}, err
	}
	summary := MeshSummary{
		Name: m.Name, Nx: m.Nx, Ny: m.Ny, Nz: m.Nz,
		WetColumns: basin.Columns, WetCells: m.Mask.Count(), Area: basin.Area.Hi, Choices: choicesOf(m.Choices),
	}
	if m.RestErr == nil {
		summary.Choices = append(summary.Choices, Choice{What: "thickness at rest", How: m.RestName})
		rest := []*ocean.State{{Thickness: m.Rest}}
		err = summer.States(ctx, basin, rest, integrate.Want{}, func(_ int, totals *integrate.Totals) error {
			summary.Volume = totals.Volume.Cells.Hi
			return nil
		})
	}
	return summary, err
}

func summariseSeries(
	ctx context.Context, summer *integrate.Summer, run *ocean.Run, s *ocean.Series,
) (SeriesSummary, error) {
	states := slices.CompactFunc(slices.Clone(s.States), func(a, b *ocean.State) bool { return a.Period == b.Period })
	if len(states) < len(s.States) {
		run.Warnings.Add("%s has an overlap: some times are stored twice", s.Name)
	}
	basin, err := summer.WholeBasin(s.Mesh)
	if err != nil {
		return SeriesSummary{}, err
	}
	missing, choices := []Gap{}, slices.Clone(s.Choices)
	for _, q := range s.Quantities.Judged() {
		if q.Family == ocean.Own || s.Has(q) {
			missing = ocean.AppendNew(missing, gapsOf(s.Gaps.Of(q))...)
		}
	}
	if s.FindInterior != nil {
		interior, how, err := s.FindInterior()
		if err != nil {
			return SeriesSummary{}, err
		}
		choices.Add(interior.Name, "%d columns; the rim is from %s", interior.Columns.Count(), how)
	}
	for _, term := range s.Terms {
		inflow, err := summer.Term(ctx, basin, term, 1)
		if err != nil {
			return SeriesSummary{}, err
		}
		if len(inflow.Records) > 0 && inflow.Records[0].Unwritten && !term.Off {
			missing = ocean.AppendNew(missing, gapOf(term.Unwritten))
		}
	}
	if s.HasOwnFluxes() {
		missing = ocean.AppendNew(missing, limitsOf(s, run.Advice, true)...)
	}
	return SeriesSummary{
		Name: s.Name, Sampling: string(s.Sampling), Records: len(states),
		First: s.Date(states[0].Period.Middle()), Last: s.Date(states[len(states)-1].Period.Middle()),
		Calendar: s.CalendarName(), Files: len(s.Files), Choices: choicesOf(choices), Missing: missing,
	}, nil
}
