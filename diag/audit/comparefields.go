package audit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A FieldDifference says where one of the budget's variables differs, among the
// cells that are wet and interior in both runs.
type FieldDifference struct {
	Quantity string `json:"quantity"`
	Variable string `json:"variable"`
	Cells    int    `json:"cells_differing"`
	// Largest are the cells that differ most, largest first.
	Largest []CellDifference `json:"largest"`
}

// A CellDifference is a cell in which two runs differ.
type CellDifference struct {
	Place
	K          int     `json:"k,omitempty"` // from 1; not for a 2-D field
	A          float64 `json:"a"`
	B          float64 `json:"b"`
	Difference float64 `json:"difference"` // B - A
}

const cellsShown = 5

func compareCells(a, b CellDifference) int {
	return cmp.Or(cmp.Compare(math.Abs(b.Difference), math.Abs(a.Difference)), cmp.Compare(a.K, b.K), cmp.Compare(a.J, b.J), cmp.Compare(a.I, b.I))
}

// keep enters a cell if it is among the largest.
func (d *FieldDifference) keep(c CellDifference) {
	if len(d.Largest) == cellsShown && compareCells(c, d.Largest[cellsShown-1]) > 0 {
		return
	}
	at, _ := slices.BinarySearchFunc(d.Largest, c, compareCells)
	d.Largest = slices.Insert(d.Largest, at, c)[:min(len(d.Largest)+1, cellsShown)]
}

// pool gives every rank what all have found.
func (d *FieldDifference) pool(comm mpp.Comm) error {
	type sent struct {
		I, J, K int32
		A, B    float64
	}
	var mine []sent
	for _, c := range d.Largest {
		mine = append(mine, sent{int32(c.I), int32(c.J), int32(c.K), c.A, c.B})
	}
	all, err := team.Gather(comm, mine)
	if err != nil {
		return err
	}
	d.Largest = nil
	for _, c := range slices.Concat(all...) {
		d.keep(CellDifference{Place{I: int(c.I), J: int(c.J)}, int(c.K), c.A, c.B, c.B - c.A})
	}
	cells := []int64{int64(d.Cells)}
	err = comm.SumIntegers(cells)
	d.Cells = int(cells[0])
	return err
}

// find returns the series and state behind a record.
func (a *Audit) find(r *Record) (*model.Series, *model.State) {
	s := a.run.Series[slices.IndexFunc(a.run.Series, func(s *model.Series) bool { return s.Name == r.Source })]
	date, _ := calendar.ParseDate(r.Time) // with none, the one state is at 0
	t, _ := s.Calendar.Time(date)
	at, _ := slices.BinarySearchFunc(s.States, t, func(st *model.State, t calendar.Time) int { return cmp.Compare(st.Period.Middle(), t) })
	return s, s.States[min(at, len(s.States)-1)]
}

// A fieldPair is one variable in both runs.
type fieldPair struct {
	quantity string
	a, b     model.Field
	deep     bool
}

func (c *Comparison) compareFields(ctx context.Context, a, b *Audit, r *Record) ([]FieldDifference, error) {
	seriesA, x := a.find(r)
	seriesB, y := b.find(r)
	if seriesA.Mesh.Grid != seriesB.Mesh.Grid || x.Weighted != y.Weighted {
		c.leaveOut("the cells of %s, which are not stored alike", r.Source)
		return []FieldDifference{}, nil
	}
	pairs := []fieldPair{
		{"temperature", x.Temperature, y.Temperature, true}, {"salinity", x.Salinity, y.Salinity, true},
		{"thickness", x.Thickness.Stored(), y.Thickness.Stored(), true}, {"ssh", x.SSH, y.SSH, false},
	}
	for _, f := range seriesA.Fluxes {
		if at := slices.IndexFunc(seriesB.Fluxes, func(g *model.Flux) bool { return g.Term == f.Term }); at >= 0 {
			p, q := recordEnding(f, x.Period), recordEnding(seriesB.Fluxes[at], x.Period)
			if p.Period == q.Period && p.Factor == q.Factor {
				pairs = append(pairs, fieldPair{f.Term, p.Field, q.Field, false})
			}
		}
	}
	pairs = slices.DeleteFunc(pairs, func(p fieldPair) bool { return !p.a.Present() || !p.b.Present() })

	differences, passes := make([]FieldDifference, len(pairs)), make([]model.Pass, len(pairs))
	for n, p := range pairs {
		differences[n] = FieldDifference{Quantity: p.quantity, Variable: p.a.Name()}
		passes[n] = differencePass(p, seriesA.Mesh, seriesB.Mesh, &differences[n])
	}
	sweeper := <-a.sweepers
	err := sweeper.Run(ctx, seriesA.Mesh.Box(), passes...)
	a.sweepers <- sweeper
	for n := 0; n < len(differences) && err == nil; n++ {
		err = differences[n].pool(a.comm)
	}
	if differences = slices.DeleteFunc(differences, func(d FieldDifference) bool { return d.Cells == 0 }); err != nil || len(differences) == 0 {
		return differences, err
	}

	var where positions
	where.lon, where.lat, err = seriesA.Mesh.Positions()
	for _, d := range differences {
		for n, cell := range d.Largest {
			d.Largest[n].Place = where.place(cell.I-1, cell.J-1)
		}
	}
	return differences, err
}

// recordEnding returns the record of a flux that ends with a state's period.
func recordEnding(f *model.Flux, p model.Period) model.FluxRecord {
	at, found := slices.BinarySearchFunc(f.Records, p.End, func(r model.FluxRecord, end calendar.Time) int { return cmp.Compare(r.Period.End, end) })
	switch {
	case found:
		return f.Records[at]
	case f.Steady && len(f.Records) > 0:
		return f.Records[0]
	}
	return model.FluxRecord{}
}

func differencePass(p fieldPair, meshA, meshB *model.Mesh, total *FieldDifference) model.Pass {
	wetA, wetB, firstLevel := meshA.Surface, meshB.Surface, 0
	if p.deep {
		wetA, wetB, firstLevel = meshA.Mask, meshB.Mask, 1
	}
	var mu sync.Mutex
	return model.Pass{Fields: []model.Field{p.a, p.b}, Depth: wetA.Depth, Begin: func(_ *model.Reader, box domain.Box) (model.Band, error) {
		return model.Slabs(func(r *model.Reader, k0, k1 int) error {
			n := box.Columns() * (k1 - k0)
			a, b := model.Buffer[float64](r, model.Spare, n), model.Buffer[float64](r, model.Spare2, n)
			if err := cmp.Or(model.Read(r, p.a, box, k0, k1, a), model.Read(r, p.b, box, k0, k1, b)); err != nil {
				return err
			}
			var found FieldDifference
			for at, x := range a {
				if x == b[at] {
					continue
				}
				i, j, k := box.I0+at%box.Nx(), box.J0+at/box.Nx()%box.Ny(), k0+at/box.Columns()
				// Only a flux that was never written can be fill on a wet cell here.
				if wetA.Wet(i, j, k) && wetB.Wet(i, j, k) && math.Abs(x)+math.Abs(b[at]) < kernel.FillMagnitude {
					found.Cells++
					found.keep(CellDifference{Place{I: i + 1, J: j + 1}, firstLevel * (k + 1), x, b[at], b[at] - x})
				}
			}
			mu.Lock()
			defer mu.Unlock()
			total.Cells += found.Cells
			for _, c := range found.Largest {
				total.keep(c)
			}
			return nil
		}), nil
	}}
}
