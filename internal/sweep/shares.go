package sweep

import (
	"context"
	"errors"
	"io/fs"
	"math/bits"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// A share is some consecutive passes over a box, which one MPI rank runs.
type share struct {
	first, end int // the passes from first up to, but not including, end
	box        domain.Box
}

// A passGroup is a run of passes that read the same chunks, or the same many tiles. The same ranks take all
// of it, so that no chunk is inflated twice, and each tile is opened by one rank or two.
type passGroup struct {
	first, end int
	levels     uint64 // how many levels it reads, which measures its work
}

// runOwnShares runs this rank's part of the passes.
func (s *Sweeper) runOwnShares(ctx context.Context, box domain.Box, passes []Pass) error {
	shares := sharesOf(box, passes, s.comm.Rank(), s.comm.Size())
	ownColumns := 0
	for _, own := range shares {
		ownColumns += (own.end - own.first) * own.box.Columns()
	}
	if shares == nil {
		s.report(float64(len(passes)))
	}
	var err error
	for _, own := range shares {
		// This rank's progress stands for that of all.
		progressEach := float64(len(passes)*own.box.Columns()) / float64(ownColumns)
		err = s.runAlone(ctx, own.box, passes[own.first:own.end], progressEach)
		if err != nil {
			break
		}
	}
	// A fault in the values is the file's, whichever rank finds it. One of the system may be this rank's alone.
	if _, ofSystem := errors.AsType[*fs.PathError](err); ofSystem {
		err = team.Sign(s.comm, err)
	}
	if err := team.Agree(s.comm, err, store.ErrCorrupt); err != nil {
		return err
	}

	allColumns := []int64{int64(ownColumns)}
	if err := s.comm.SumIntegers(allColumns); err != nil {
		return err
	}
	if allColumns[0] != int64(len(passes)*box.Columns()) {
		return errors.New("the ranks did not share out the work alike; give them all the same program and files")
	}
	return nil
}

// sharesOf returns a rank's part of some passes over a box.
//
// The work of the groups is laid out along a line, and each rank gets an equal stretch
// of that line. A group that lies in several stretches is cut into blocks, along edges
// that cross no chunk. A block goes to the rank whose stretch holds its middle. So lower
// ranks have earlier work, and each rank has to cut up at most two groups.
func sharesOf(box domain.Box, passes []Pass, rank, ranks int) (shares []share) {
	const unitsPerLevel = 1 << 24
	groups := groupsOf(passes, ranks)
	var total uint64
	for _, group := range groups {
		total += group.levels * unitsPerLevel
	}
	owner := func(at uint64) int { return int(mulDiv(at, uint64(ranks), total)) }

	var start uint64
	for _, group := range groups {
		length := group.levels * unitsPerLevel
		switch lowest, highest := owner(start), owner(start+length-1); {
		case lowest == rank && highest == rank:
			shares = appendShare(shares, share{group.first, group.end, box})
		case lowest <= rank && rank <= highest:
			blocks := blocksOf(box, passes[group.first:group.end])
			// The work of block n, down to its deepest water, runs from ends[n] to ends[n+1].
			ends := make([]uint64, len(blocks)+1)
			for n, block := range blocks {
				ends[n+1] = ends[n] + uint64(block.Columns()*passes[group.first].Depth(block)) + 1
			}
			for n, block := range blocks {
				middle := mulDiv(ends[n]+ends[n+1], length, 2*ends[len(blocks)])
				if owner(start+middle) == rank {
					shares = appendShare(shares, share{group.first, group.end, block})
				}
			}
		}
		start += length
	}
	return shares
}

// mulDiv returns a b / c without overflow, for a < c.
func mulDiv(a, b, c uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	quotient, _ := bits.Div64(hi, lo, c)
	return quotient
}

// appendShare appends a share. If it continues the last one, the two become one.
func appendShare(shares []share, next share) []share {
	if len(shares) == 0 {
		return append(shares, next)
	}
	last := shares[len(shares)-1]
	a, b := last.box, next.box
	samePasses := last.first == next.first && last.end == next.end
	switch {
	case a == b && last.end == next.first:
		last.end = next.end
	case samePasses && a.J0 == b.J0 && a.J1 == b.J1 && a.I1 == b.I0:
		last.box.I1 = b.I1
	case samePasses && a.I0 == b.I0 && a.I1 == b.I1 && a.J1 == b.J0:
		last.box.J1 = b.J1
	default:
		return append(shares, next)
	}
	return appendShare(shares[:len(shares)-1], last)
}

func groupsOf(passes []Pass, ranks int) (groups []passGroup) {
	for n, pass := range passes {
		if n == 0 || !ShareChunks(pass.Fields, passes[n-1].Fields) && !shareManyTiles(pass, passes[n-1], ranks) {
			groups = append(groups, passGroup{first: n})
		}
		levels := 0
		for _, f := range pass.Fields {
			if f.Present() {
				levels += f.Var.Grid.Nz
			}
		}
		group := &groups[len(groups)-1]
		group.end = n + 1
		group.levels += uint64(max(levels, 1))
	}
	return groups
}

// shareManyTiles reports whether two passes read different records from the same tiles, and those are enough to be
// dealt out evenly.
func shareManyTiles(a, b Pass, ranks int) bool {
	const tilesPerRank = 8
	return slices.ContainsFunc(a.Fields, func(f field.Field) bool {
		isOtherRecord := func(other field.Field) bool { return other.Var == f.Var && other.Record != f.Record }
		return f.Present() && len(f.Var.Tiles) >= tilesPerRank*ranks && slices.ContainsFunc(b.Fields, isOtherRecord)
	})
}

// blocksOf cuts a box into strips, and those into blocks, without cutting any chunk that
// the passes inflate. What is not compressed is cut into rows.
func blocksOf(box domain.Box, passes []Pass) (blocks []domain.Box) {
	var vars []*field.Variable
	for _, pass := range passes {
		for _, f := range pass.Fields {
			if f.Present() && !slices.Contains(vars, f.Var) {
				vars = append(vars, f.Var)
			}
		}
	}
	ys, _ := freeCuts(box, vars, field.Y)
	for j := range len(ys) - 1 {
		strip := domain.Box{I0: box.I0, I1: box.I1, J0: ys[j], J1: ys[j+1]}
		xs, compressed := freeCuts(strip, vars, field.X)
		if !compressed {
			xs = []int{box.I0, box.I1}
		}
		for i := range len(xs) - 1 {
			blocks = append(blocks, domain.Box{I0: xs[i], I1: xs[i+1], J0: strip.J0, J1: strip.J1})
		}
	}
	return blocks
}

// freeCuts returns the places along an axis, the two ends included, at which a cut right
// across a box meets no compressed chunk. It also reports whether the box has any such chunk.
func freeCuts(box domain.Box, vars []*field.Variable, axis field.Axis) (cuts []int, compressed bool) {
	extent := func(b domain.Box) (first, end int) {
		if axis == field.X {
			return b.I0, b.I1
		}
		return b.J0, b.J1
	}
	first, end := extent(box)
	insideChunk := make([]bool, end-first+1)
	for _, v := range vars {
		for tile, part := range v.Within(box) {
			chunk := tile.Array.Granule()
			if chunk == nil {
				continue
			}
			compressed = true
			origin, _ := extent(domain.Box{I0: tile.I0, J0: tile.J0})
			from, to := extent(part)
			for at := from + 1; at < to; at++ {
				if (at-origin)%tile.Length(chunk, axis) != 0 {
					insideChunk[at-first] = true
				}
			}
		}
	}
	for n, inside := range insideChunk {
		if !inside {
			cuts = append(cuts, first+n)
		}
	}
	return cuts, compressed
}
