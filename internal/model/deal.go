package model

import (
	"math/bits"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
)

// A hand is some passes over a box, which fall to one rank.
type hand struct {
	first, end int // of the passes
	box        domain.Box
}

// A suit is consecutive passes that share chunks, and so go to the same ranks.
type suit struct {
	first, end int
	weight     uint64 // the levels that it reads
}

// deal returns a rank's part of some passes over a box.
//
// The suits are laid end to end, and each rank gets an equal stretch of that line.
// A suit that lies in several stretches is cut into cells, along lines that cross
// no chunk. A cell goes to the rank that holds its middle. So lower ranks have
// earlier work, and each need look closely at no more than two suits.
func deal(box domain.Box, passes []Pass, rank, ranks int) (hands []hand) {
	const unit = 1 << 24 // the steps in a weight of 1
	suits := suitsOf(passes)
	var total, start uint64
	for _, s := range suits {
		total += s.weight * unit
	}
	owner := func(at uint64) int { return int(scaled(at, uint64(ranks), total)) }
	for _, s := range suits {
		length := s.weight * unit
		switch low, high := owner(start), owner(start+length-1); {
		case low == rank && high == rank:
			hands = join(hands, hand{s.first, s.end, box})
		case low <= rank && rank <= high:
			cells := cellsOf(box, passes[s.first:s.end])
			ends := make([]uint64, len(cells)+1) // of each cell's work, down to its deepest water
			for n, cell := range cells {
				ends[n+1] = ends[n] + uint64(cell.Columns()*passes[s.first].Depth(cell)) + 1
			}
			for n, cell := range cells {
				if owner(start+scaled(ends[n]+ends[n+1], length, 2*ends[len(cells)])) == rank {
					hands = join(hands, hand{s.first, s.end, cell})
				}
			}
		}
		start += length
	}
	return hands
}

// scaled returns a b / c, for a < c.
func scaled(a, b, c uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	q, _ := bits.Div64(hi, lo, c)
	return q
}

// join appends a hand, as part of those before it if it continues them.
func join(hands []hand, h hand) []hand {
	if len(hands) == 0 {
		return append(hands, h)
	}
	last := hands[len(hands)-1]
	a, b, samePasses := last.box, h.box, last.first == h.first && last.end == h.end
	switch {
	case a == b && last.end == h.first:
		last.end = h.end
	case samePasses && a.J0 == b.J0 && a.J1 == b.J1 && a.I1 == b.I0:
		last.box.I1 = b.I1
	case samePasses && a.I0 == b.I0 && a.I1 == b.I1 && a.J1 == b.J0:
		last.box.J1 = b.J1
	default:
		return append(hands, h)
	}
	return join(hands[:len(hands)-1], last)
}

func suitsOf(passes []Pass) (suits []suit) {
	for n, p := range passes {
		if n == 0 || !ShareChunks(p.Fields, passes[n-1].Fields) {
			suits = append(suits, suit{first: n})
		}
		levels := 0
		for _, f := range p.Fields {
			if f.Present() {
				levels += f.v.grid.Nz
			}
		}
		s := &suits[len(suits)-1]
		s.end, s.weight = n+1, s.weight+uint64(max(levels, 1))
	}
	return suits
}

// ShareChunks reports whether two passes over these fields would go to the same
// ranks, each of which may then have a part of both.
func ShareChunks(a, b []Field) bool {
	return slices.ContainsFunc(a, func(f Field) bool { return slices.ContainsFunc(b, f.sharesChunks) })
}

// sharesChunks reports whether o is another record in the same compressed chunks.
// A field that is the same for all time does not count: it is read for every record.
func (f Field) sharesChunks(o Field) bool {
	return f.Present() && f.v == o.v && f.record != o.record && slices.ContainsFunc(f.v.tiles, func(t tile) bool {
		g := t.array.Granule()
		return g != nil && f.record/t.length(g, axisT) == o.record/t.length(g, axisT)
	})
}

// cellsOf cuts a box into strips, and those into cells, without cutting any chunk
// that the passes inflate. What is not compressed is cut into rows.
func cellsOf(box domain.Box, passes []Pass) (cells []domain.Box) {
	var vars []*variable
	for _, p := range passes {
		for _, f := range p.Fields {
			if f.Present() && !slices.Contains(vars, f.v) {
				vars = append(vars, f.v)
			}
		}
	}
	rows, _ := freeCuts(box, vars, axisY)
	for n := range len(rows) - 1 {
		strip := domain.Box{I0: box.I0, I1: box.I1, J0: rows[n], J1: rows[n+1]}
		columns, chunked := freeCuts(strip, vars, axisX)
		if !chunked {
			columns = []int{box.I0, box.I1}
		}
		for n := range len(columns) - 1 {
			cells = append(cells, domain.Box{I0: columns[n], I1: columns[n+1], J0: strip.J0, J1: strip.J1})
		}
	}
	return cells
}

// freeCuts returns the places along an axis, the ends included, at which a cut
// right across a box meets no compressed chunk, and whether the box has any.
func freeCuts(box domain.Box, vars []*variable, ax axis) (cuts []int, chunked bool) {
	span := func(b domain.Box) (first, end int) {
		if ax == axisX {
			return b.I0, b.I1
		}
		return b.J0, b.J1
	}
	first, end := span(box)
	barred := make([]bool, end-first+1)
	for _, v := range vars {
		for t, part := range v.within(box) {
			g := t.array.Granule()
			if g == nil {
				continue
			}
			chunked = true
			origin, _ := span(domain.Box{I0: t.i0, J0: t.j0})
			from, to := span(part)
			for at, length := from+1, t.length(g, ax); at < to; at++ {
				barred[at-first] = barred[at-first] || (at-origin)%length != 0
			}
		}
	}
	for n, no := range barred {
		if !no {
			cuts = append(cuts, first+n)
		}
	}
	return cuts, chunked
}
