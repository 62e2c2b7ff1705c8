package domain

import "fmt"

// A Layout is a way to cut a grid into Ni by Nj subdomains.
type Layout struct {
	Ni, Nj int // jpni, jpnj
	Halo   int // nn_hls: 1 up to NEMO 4.0, at least 2 in 5.0
}

// A Subdomain is one rank's part of the grid, in global indices.
type Subdomain struct {
	Inner Box // the columns that it owns
	Outer Box // with its halo, which may reach outside the grid
}

// Interior cuts the subdomain's part out of a global interior mask. The result
// has the size of Outer, and is off in the halo.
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

	var subs []Subdomain
	j := inner.J0
	for _, h := range heights {
		i := inner.I0
		for _, w := range widths {
			b := Box{i, i + w, j, j + h}
			if wet == nil || wet.Depth(b.Grow(1)) > 0 {
				subs = append(subs, Subdomain{b, b.Grow(l.Halo)})
			}
			i += w
		}
		j += h
	}
	return subs, nil
}

// split cuts n into p parts that differ by at most one, larger parts first.
func split(n, p int) []int {
	parts := make([]int, p)
	for i := range parts {
		if parts[i] = n / p; i < n%p {
			parts[i]++
		}
	}
	return parts
}

// splitRows is split along j. The ranks on a fold have extra work, so they get
// as few rows as the fold's exchange and the size of the other parts allow.
func splitRows(n, p int, fold Fold, halo int) []int {
	if fold == NoFold || p == 1 {
		return split(n, p)
	}
	largest := ceilDiv(n, p)
	last := max(foldRows(fold)+halo, n-(p-1)*largest)
	if n-last < p-1 {
		// Too thin for NEMO itself to run, but a budget exchanges nothing.
		return split(n, p)
	}
	return append(split(n-last, p-1), last)
}

// foldRows is how many rows a fold needs beyond the width of the halo.
func foldRows(f Fold) int { return [...]int{FoldT: 2, FoldF: 1}[f] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// ChooseLayout returns NEMO's own choice for at most the given number of
// ranks, when it knows nothing of the land: the smallest subdomain, halo
// included; then the fewest subdomains; then the smaller Nj.
func ChooseLayout(g Grid, t Topology, halo, ranks int) Layout {
	inner := t.Inner(g)
	minWidth, minHeight := 1, 1
	if !t.Rim {
		minWidth, minHeight = halo, halo+foldRows(t.Fold)
	}
	best, bestSize := Layout{1, 1, halo}, (inner.Nx()+2*halo)*(inner.Ny()+2*halo)
	for nj := 1; nj <= min(ranks, inner.Ny()); nj++ {
		for ni := 1; ni <= min(ranks/nj, inner.Nx()); ni++ {
			w, h := ceilDiv(inner.Nx(), ni), ceilDiv(inner.Ny(), nj)
			if ni > 1 && w < minWidth || nj > 1 && h < minHeight {
				continue
			}
			size := (w + 2*halo) * (h + 2*halo)
			if size < bestSize || size == bestSize && ni*nj < best.Ni*best.Nj {
				best, bestSize = Layout{ni, nj, halo}, size
			}
		}
	}
	return best
}
