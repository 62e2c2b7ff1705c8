package integrate

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file sums the transports through the edges of a basin that is only a part of the ocean.

// An edgeFace is a face between a column of the basin and water that is not the basin's.
type edgeFace struct {
	owner  int // the column whose east or north face it is
	inside int // the column of the basin
	// outside is the other column, or -1 if it is not known whether there is water beyond the face.
	outside int
	side    int // 0 on the basin's west or south side, and 1 on its east or north side
}

// sideNames holds, for each kind of face, the names of the two sides that it may lie on.
var sideNames = map[ocean.Place][2]string{ocean.East: {"west", "east"}, ocean.North: {"south", "north"}}

// edgeFaces returns the faces of one kind through which water can enter a basin, in the order of their owners.
func (b *Basin) edgeFaces(place ocean.Place) (faces []edgeFace) {
	inBasin := b.surface.Packed(0)
	for c, wet := range inBasin {
		for side := 0; wet != 0 && side < 2; side++ {
			other, beyond := neighbour(b.mesh, c, place, 2*side-1)
			face := edgeFace{owner: [2]int{other, c}[side], inside: c, outside: other, side: side}
			if beyond == unknown {
				face.outside = -1
			}
			if face.owner >= 0 && (beyond == unknown || beyond == water && inBasin[other] == 0) {
				faces = append(faces, face)
			}
		}
	}
	slices.SortStableFunc(faces, func(x, y edgeFace) int { return x.owner - y.owner })
	return faces
}

// edgeSums is all that reading one record of a transport has given. Its arrays are by side.
type edgeSums struct {
	Values, Magnitudes [2]mpp.DoubleDouble
	Count              [2]float64 // how many values there are
	Written, Unwritten float64    // how many of those with water on both sides are numbers, and how many are fill
	FirstFill          note
	Evidence           field.Evidence
}

// The exact sums of one record of a transport. The first three are two each.
const (
	edgeValues, edgeMagnitudes, edgeCount = 0, 2, 4
	edgeWritten, edgeUnwritten            = 6, 7
	numEdgeSums                           = 8
)

// Edges sums every record of a transport over the edges of a basin. It returns an inflow for each open side.
func (s *Summer) Edges(ctx context.Context, b *Basin, term *ocean.Term) (inflows []*Inflow, err error) {
	faces := b.edgeFaces(term.Place)
	sums, addresses, err := lookUpRecords[edgeSums](s, fmt.Sprint("edges ", term.Place), b, term.Records)
	if err != nil {
		return nil, err
	}
	err = readMissing(s, sums, addresses, numEdgeSums, func(first, end int) error {
		return s.readEdges(ctx, b.mesh, faces, term, term.Records[first:end], sums[first:end])
	})
	if err != nil {
		return nil, err
	}
	for side, name := range sideNames[term.Place] {
		isOpen := func(f edgeFace) bool { return f.side == side && f.outside >= 0 }
		carries := func(e *edgeSums) bool { return e.Magnitudes[side].Hi != 0 }
		if !slices.ContainsFunc(faces, isOpen) && !slices.ContainsFunc(sums, carries) {
			continue
		}
		in := &Inflow{Term: term, Side: name}
		for n, record := range term.Records {
			summed, err := newEdgeRecord(record, sums[n], side)
			if err != nil {
				return nil, err
			}
			if err := in.add(summed); err != nil {
				return nil, err
			}
		}
		inflows = append(inflows, in)
	}
	return inflows, nil
}

// newEdgeRecord reads the sums of one side. Fill in all the faces shows that the model never wrote the transport.
func newEdgeRecord(record ocean.TermRecord, sums *edgeSums, side int) (InflowRecord, error) {
	summed := InflowRecord{TermRecord: record, Unwritten: sums.Unwritten > 0}
	if first := sums.FirstFill; summed.Unwritten && sums.Written > 0 {
		return summed, noTransportError(record.Field, int(first.I), int(first.J), int(first.K))
	}
	if !summed.Unwritten {
		summed.Evidence, summed.area, summed.magnitude = sums.Evidence, sums.Count[side], sums.Magnitudes[side].Hi
		summed.Rate = sums.Values[side].Mul(float64(1-2*side) * record.ToAmount)
		summed.Rounding = max(summed.RoundingAt(sums.Evidence.Declared), 0x1p-52*summed.Gross())
	}
	return summed, nil
}

func noTransportError(f field.Field, i, j, k int) error {
	return fmt.Errorf("%s has no transport through its face, though there is water on both sides; "+
		"check that the mesh is this run's", f.Locate(i, j, k))
}

// readEdges sums some records together, and sets the sums of each.
func (s *Summer) readEdges(
	ctx context.Context, m *ocean.Mesh, faces []edgeFace, term *ocean.Term,
	records []ocean.TermRecord, sums []*edgeSums,
) error {
	all := &tally{exact: make([]mpp.Exact, numEdgeSums*len(records))}
	var passes []sweep.Pass
	var notes []*cellNotes
	var samples []*planeSample
	for n, record := range records {
		e := &edgeReader{
			mesh: m, faces: faces, quantity: term.Quantity, field: record.Field, tally: all, first: n * numEdgeSums,
			sample: newSampleOf(len(faces), record.Field),
		}
		passes = append(passes, sweep.EachSlab([]field.Field{record.Field}, e.depth, e.addSlab))
		notes, samples = append(notes, &e.notes), append(samples, e.sample)
	}
	// The owner of a face may be a copy, which no subdomain holds. So the pass goes over the whole grid.
	err := s.withSweeper(func(sweeper *sweep.Sweeper) error { return sweeper.Run(ctx, m.Box(), passes...) })
	if err != nil {
		return err
	}
	if err := cmp.Or(all.sumOverRanks(s.run.Comm), shareNotes(s.run.Comm, notes)); err != nil {
		return err
	}
	evidence, err := s.examinePlanes(ctx, samples)
	if err != nil {
		return err
	}
	for n := range records {
		exact := all.exact[n*numEdgeSums:]
		e := &edgeSums{
			Written: exact[edgeWritten].Float64(), Unwritten: exact[edgeUnwritten].Float64(), Evidence: evidence[n],
		}
		for side := range 2 {
			e.Values[side] = exact[edgeValues+side].DoubleDouble()
			e.Magnitudes[side] = exact[edgeMagnitudes+side].DoubleDouble()
			e.Count[side] = exact[edgeCount+side].Float64()
		}
		if first := notes[n].first[fillValue]; first != nil {
			e.FirstFill = *first
		}
		sums[n] = e
	}
	return nil
}

// An edgeReader sums one record of a transport over some faces. It reads only the bands that have any.
type edgeReader struct {
	mesh     *ocean.Mesh
	faces    []edgeFace
	quantity *ocean.Quantity
	field    field.Field
	tally    *tally
	first    int // the place of its sums in the tally
	notes    cellNotes
	sample   *planeSample
}

// within yields the faces whose owners lie in a box, each with its number.
func (e *edgeReader) within(box domain.Box) iter.Seq2[int, edgeFace] {
	nx := e.mesh.Nx
	return func(yield func(int, edgeFace) bool) {
		n := sort.Search(len(e.faces), func(n int) bool { return e.faces[n].owner >= box.J0*nx })
		for ; n < len(e.faces) && e.faces[n].owner < box.J1*nx; n++ {
			if face := e.faces[n]; box.Contains(face.owner%nx, face.owner/nx) && !yield(n, face) {
				return
			}
		}
	}
}

func (e *edgeReader) depth(box domain.Box) (levels int) {
	for _, face := range e.within(box) {
		_, bottom := e.mesh.Mask.Span(face.inside%e.mesh.Nx, face.inside/e.mesh.Nx)
		levels = max(levels, min(bottom, e.field.Var.Grid.Nz))
	}
	return levels
}

func (e *edgeReader) addSlab(r *field.Reader, box domain.Box, k0, k1 int) error {
	values := field.Buffer[float64](r, field.Scratch, box.Columns()*(k1-k0))
	if err := field.Read(r, e.field, box, k0, k1, values); err != nil {
		return err
	}
	var sums [numEdgeSums]mpp.Exact
	for n, face := range e.within(box) {
		i, j := face.owner%e.mesh.Nx, face.owner/e.mesh.Nx
		for k := k0; k < k1; k++ {
			isSure := face.outside >= 0
			if !hasWater(e.mesh, e.field, face.inside, k) || isSure && !hasWater(e.mesh, e.field, face.outside, k) {
				continue
			}
			x := values[(k-k0)*box.Columns()+(j-box.J0)*box.Nx()+i-box.I0]
			if field.IsObviousFill(x) {
				if isSure {
					sums[edgeUnwritten].Add(1)
					e.notes.add(newNote(fillValue, i, j, k, e.quantity, x))
				}
				continue
			}
			sums[edgeValues+face.side].Add(x)
			sums[edgeMagnitudes+face.side].Add(math.Abs(x))
			sums[edgeCount+face.side].Add(1)
			if isSure {
				sums[edgeWritten].Add(1)
			}
			if k == 0 {
				e.sample.takeOne(n, x)
			}
		}
	}
	e.tally.merge(e.first, sums[:])
	return nil
}
