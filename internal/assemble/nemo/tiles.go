package nemo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// placeTile moves the variables of one rank's file to their place in the global grid.
func placeTile(h *assemble.Header, file *store.Dataset) error {
	total, _ := file.Attrs.Number("DOMAIN_number_total")
	_, suffix, hasSuffix := assemble.CutRankSuffix(h.Stem())
	for _, name := range slices.Sorted(maps.Keys(h.Vars)) {
		var err error
		if total > 1 {
			err = placeByDomain(h, h.Vars[name], file.Attrs, int(total))
		} else if total == 0 && hasSuffix {
			err = placeByOffset(h, h.Vars[name], file.Attrs, suffix)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// domainPair returns one of the DOMAIN_* attributes that have a value along x and along y.
func domainPair(attrs store.Attrs, name string) (x, y int, sound bool) {
	pair := attrs["DOMAIN_"+name].Numbers
	isIndex := func(n float64) bool { return n >= 0 && n <= field.MaxColumns }
	if len(pair) != 2 || !isIndex(pair[0]) || !isIndex(pair[1]) {
		return 0, 0, false
	}
	return int(pair[0]), int(pair[1]), true
}

// placeByDomain follows the DOMAIN_* attributes that NEMO and IOIPSL write.
func placeByDomain(h *assemble.Header, v *field.Variable, attrs store.Attrs, total int) error {
	nx, ny, sound := domainPair(attrs, "size_global")
	if sound && nx == v.Grid.Nx && ny == v.Grid.Ny {
		return nil // The file has been rebuilt, and the attributes were left on.
	}
	unsound := func(name string) error {
		return fmt.Errorf("%s: it is one of %d per-rank files, but DOMAIN_%s is missing or makes no sense; "+
			"restore the file", h.Path, total, name)
	}
	for _, name := range []string{"size_global", "position_first", "halo_size_start", "halo_size_end"} {
		if _, _, sound := domainPair(attrs, name); !sound {
			return unsound(name)
		}
	}
	number, numbered := attrs.Number("DOMAIN_number")
	if !numbered {
		return unsound("number")
	}

	i, j, _ := domainPair(attrs, "position_first") // counted from 1
	west, south, _ := domainPair(attrs, "halo_size_start")
	east, north, _ := domainPair(attrs, "halo_size_end")
	stored := domain.Box{I0: i - 1, I1: i - 1 + v.Grid.Nx, J0: j - 1, J1: j - 1 + v.Grid.Ny}
	owned := domain.Box{I0: stored.I0 + west, I1: stored.I1 - east, J0: stored.J0 + south, J1: stored.J1 - north}
	if err := v.Place(nx, ny, stored.I0, stored.J0, owned); err != nil {
		return err
	}
	lastI, lastJ, hasLast := domainPair(attrs, "position_last")
	endsElsewhere := hasLast && (lastI != stored.I1 || lastJ != stored.J1)
	if owned.Empty() || owned.Intersect(v.Grid.Box()) != owned || endsElsewhere {
		return v.Errorf("its %dx%d columns do not agree with the file's DOMAIN_* attributes; "+
			"use the files as the model wrote them", stored.Nx(), stored.Ny())
	}
	h.Rank = assemble.Rank{Tiled: true, Number: int(number), Total: total}
	return nil
}

// placeByOffset follows the attributes ibegin and jbegin of XIOS. A rebuilt file often
// keeps those of its first piece, so the sizes must agree with them too.
func placeByOffset(h *assemble.Header, v *field.Variable, attrs store.Attrs, rank int) error {
	for _, grid := range []string{strings.TrimPrefix(v.XName, "x"), "", "_grid_T"} {
		i, hasI := attrs.Number("ibegin" + grid)
		j, hasJ := attrs.Number("jbegin" + grid)
		ni, _ := attrs.Number("ni" + grid)
		nj, _ := attrs.Number("nj" + grid)
		isPosition := hasI && hasJ && i >= 0 && j >= 0 && i+j <= field.MaxColumns
		if isPosition && int(ni) == v.Grid.Nx && int(nj) == v.Grid.Ny {
			h.Rank = assemble.Rank{Tiled: true, Number: rank}
			return v.PlaceAt(int(i), int(j))
		}
	}
	return nil
}
