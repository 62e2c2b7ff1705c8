package domain

import "fmt"

// A Layout is a way to cut a grid into Ni by Nj subdomains.
type Layout struct {
	Ni, Nj int // the numbers of subdomains along i and j (jpni, jpnj)
	Halo   int // the width of the halo (nn_hls), which is 1 up to NEMO 4.0 and at least 2 in 5.0
}

// A Subdomain is one rank's part of the grid, in global indices.
type Subdomain struct {
	Inner Box // the columns that it owns
	Outer Box // those columns and their halo, which may reach outside the grid
}

// Interior cuts the subdomain's part out of a global interior mask. The result
// has the size of Outer, and is dry in the halo.
func (s Subdomain) Interior(global *Mask) *Mask {
	return MaskWhere(Grid{s.Outer.Nx(), s.Outer.Ny(), 1}, func(i, j, _ int) bool {
		i, j = i+s.Outer.I0, j+s.Outer.J0
		return s.Inner.Contains(i, j) && global.Wet(i, j, 0)
	})
}

// Decompose cuts a grid as NEMO does from 4.0 on, and returns the subdomains
// in rank order: west to east, then south to north. If wet is not nil, a
// subdomain is left out when it and the ring of cells around it are all land.
func Decompose(g Grid, t Topology, l Layout, wet *Mask) ([]Subdomain, error) {
	inner := t.Inner(g)
	if l.Ni < 1 || l.Nj < 1 || l.Halo < 0 || l.Ni > inner.Nx() || l.Nj > inner.Ny() {
		return nil, fmt.Errorf("cannot cut %dx%d columns into %dx%d subdomains with a halo of %d",
			inner.Nx(), inner.Ny(), l.Ni, l.Nj, l.Halo)
	}
	widths := split(inner.Nx(), l.Ni)
	heights := splitRows(inner.Ny(), l.Nj, t.Fold, l.Halo)

	var subdomains []Subdomain
	j := inner.J0
	for _, height := range heights {
		i := inner.I0
		for _, width := range widths {
			box := Box{I0: i, I1: i + width, J0: j, J1: j + height}
			if wet == nil || wet.Depth(box.Grow(1)) > 0 {
				subdomains = append(subdomains, Subdomain{Inner: box, Outer: box.Grow(l.Halo)})
			}
			i += width
		}
		j += height
	}
	return subdomains, nil
}

// split returns the sizes of count parts of n points. They differ by at most one,
// and the larger parts come first.
func split(n, count int) []int {
	sizes := make([]int, count)
	for i := range sizes {
		sizes[i] = n / count
		if i < n%count {
			sizes[i]++
		}
	}
	return sizes
}

// splitRows is like split, for rows. The ranks on a fold have extra work, so they get
// as few rows as the fold's exchange and the size of the other parts allow.
func splitRows(n, count int, fold Fold, halo int) []int {
	if fold == NoFold || count == 1 {
		return split(n, count)
	}
	largest := ceilDiv(n, count)
	last := max(foldRows(fold)+halo, n-(count-1)*largest)
	if n-last < count-1 {
		// NEMO could not run on parts this thin. A budget can, as it exchanges no halos.
		return split(n, count)
	}
	return append(split(n-last, count-1), last)
}

// foldRows returns how many rows a fold needs beyond the width of the halo.
func foldRows(fold Fold) int { return [...]int{NoFold: 0, FoldT: 2, FoldF: 1}[fold] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// ChooseLayout returns NEMO's own choice for at most the given number of
// ranks, when it knows nothing of the land. It takes the layout with the smallest
// subdomain, halo included. Ties go to the fewest subdomains, and then to the smaller Nj.
func ChooseLayout(g Grid, t Topology, halo, ranks int) Layout {
	inner := t.Inner(g)
	minWidth, minHeight := 1, 1
	if !t.Rim {
		minWidth = halo
		minHeight = halo + foldRows(t.Fold)
	}
	best := Layout{Ni: 1, Nj: 1, Halo: halo}
	bestSize := (inner.Nx() + 2*halo) * (inner.Ny() + 2*halo)
	for nj := 1; nj <= min(ranks, inner.Ny()); nj++ {
		for ni := 1; ni <= min(ranks/nj, inner.Nx()); ni++ {
			width, height := ceilDiv(inner.Nx(), ni), ceilDiv(inner.Ny(), nj)
			if ni > 1 && width < minWidth || nj > 1 && height < minHeight {
				continue
			}
			size := (width + 2*halo) * (height + 2*halo)
			if size < bestSize || size == bestSize && ni*nj < best.Ni*best.Nj {
				best = Layout{Ni: ni, Nj: nj, Halo: halo}
				bestSize = size
			}
		}
	}
	return best
}
