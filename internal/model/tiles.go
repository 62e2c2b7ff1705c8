package model

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
)

// rankInfo places a file among the per-rank files of one dataset.
type rankInfo struct {
	tiled  bool
	number int
	total  int // 0 if the files do not say
}

var (
	extension  = regexp.MustCompile(`(?i)\.(nc4?|cdf|netcdf)(\.\d{4,})?$`)
	rankSuffix = regexp.MustCompile(`_(\d{1,8})$`)
)

// stem returns a file's name less its extension and any rank number.
func (h *header) stem() string {
	name := extension.ReplaceAllString(filepath.Base(h.path), "")
	if h.rank.tiled {
		return rankSuffix.ReplaceAllString(name, "")
	}
	return name
}

// place moves the file's variables to their position in the global grid.
func (s *scanner) place() error {
	for _, name := range slices.Sorted(maps.Keys(s.vars)) {
		v := s.vars[name]
		var err error
		switch total, _ := s.file.Attrs.Number("DOMAIN_number_total"); {
		case total > 1:
			err = s.placeByDomain(v, int(total))
		case total == 0:
			s.placeByOffset(v)
		}
		if err != nil {
			return err
		}
	}
	if n, _ := s.attrs.Number("NumFilesInSet"); n > 1 && len(s.vars) > 0 && !strings.HasSuffix(s.path, ".nc") {
		return fmt.Errorf("%s: it is one of %g pieces written by FMS, which are not read in place; join them with mppnccombine", s.path, n)
	}
	return nil
}

// placeByDomain follows the DOMAIN_* attributes of NEMO and IOIPSL.
func (s *scanner) placeByDomain(v *variable, total int) error {
	var missing string
	pair := func(name string) (x, y int) {
		n := s.file.Attrs["DOMAIN_"+name].Numbers
		if len(n) != 2 || !(n[0] >= 0 && n[0] <= maxColumns && n[1] >= 0 && n[1] <= maxColumns) {
			missing = cmp.Or(missing, name)
			return 0, 0
		}
		return int(n[0]), int(n[1])
	}
	nx, ny := pair("size_global")
	if missing == "" && nx == v.grid.Nx && ny == v.grid.Ny {
		return nil // rebuilt, with the attributes left on
	}
	i, j := pair("position_first")
	west, south := pair("halo_size_start")
	east, north := pair("halo_size_end")
	number, numbered := s.file.Attrs.Number("DOMAIN_number")
	if missing != "" || !numbered {
		return fmt.Errorf("%s: it is one of %d per-rank files, but DOMAIN_%s is missing or makes no sense; restore the file", s.path, total, cmp.Or(missing, "number"))
	}
	stored := domain.Box{I0: i - 1, I1: i - 1 + v.grid.Nx, J0: j - 1, J1: j - 1 + v.grid.Ny}
	owned := domain.Box{I0: stored.I0 + west, I1: stored.I1 - east, J0: stored.J0 + south, J1: stored.J1 - north}
	global := domain.Grid{Nx: nx, Ny: ny, Nz: v.grid.Nz}
	if err := checkLimits(global, 1); err != nil {
		return v.errorf("%w", err)
	}
	lastI, lastJ := pair("position_last")
	if owned.Empty() || owned.Intersect(global.Box()) != owned || missing == "" && (lastI != stored.I1 || lastJ != stored.J1) {
		return v.errorf("its %dx%d columns do not agree with the file's DOMAIN_* attributes; use the files as the model wrote them", v.grid.Nx, v.grid.Ny)
	}
	v.grid, v.tiles[0].box, v.tiles[0].i0, v.tiles[0].j0, v.tiled = global, owned, stored.I0, stored.J0, true
	s.rank = rankInfo{true, int(number), total}
	return nil
}

// placeByOffset follows XIOS's ibegin and jbegin. Rebuilt files often keep
// those of their first piece, so the sizes and the file's name must agree.
func (s *scanner) placeByOffset(v *variable) {
	suffix := rankSuffix.FindStringSubmatch(extension.ReplaceAllString(filepath.Base(s.path), ""))
	for _, domainName := range []string{strings.TrimPrefix(v.xName, "x"), "", "_grid_T"} {
		i, hasI := s.file.Attrs.Number("ibegin" + domainName)
		j, hasJ := s.file.Attrs.Number("jbegin" + domainName)
		ni, _ := s.file.Attrs.Number("ni" + domainName)
		nj, _ := s.file.Attrs.Number("nj" + domainName)
		if suffix == nil || !hasI || !hasJ || !(i >= 0 && j >= 0 && i+j <= maxColumns) || int(ni) != v.grid.Nx || int(nj) != v.grid.Ny {
			continue
		}
		t := &v.tiles[0]
		t.i0, t.j0 = int(i), int(j)
		t.box = domain.Box{I0: t.i0, I1: t.i0 + v.grid.Nx, J0: t.j0, J1: t.j0 + v.grid.Ny}
		v.grid.Nx, v.grid.Ny, v.tiled, v.unbounded = t.box.I1, t.box.J1, true, true
		s.rank.tiled = true
		s.rank.number, _ = strconv.Atoi(suffix[1])
		return
	}
}

// A dataset is a whole file, or the per-rank files that stand for one. Its
// header is the first file's, with variables that span them all.
type dataset struct {
	*header
	name  string // the stem
	paths []string
	err   error // why its tiles do not make a whole; only its users fail
}

// label names the dataset in a message.
func (d *dataset) label() string {
	if len(d.paths) == 1 {
		return d.path
	}
	return filepath.Join(filepath.Dir(d.path), d.name+"_*"+filepath.Ext(d.path))
}

// joinTiles groups headers, which come in order of path, into datasets.
func joinTiles(headers []*header) (sets []*dataset) {
	type key struct {
		dir, stem string
		first     Period
	}
	groups := map[key][]*header{}
	var order []key
	for _, h := range headers {
		k := key{dir: h.path}
		if h.rank.tiled {
			k = key{dir: filepath.Dir(h.path), stem: h.stem()}
			// Without a count of ranks, the suffix may be a year.
			if h.rank.total == 0 {
				k.first = h.firstPeriod()
			}
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], h)
	}
	for _, k := range order {
		parts := groups[k]
		slices.SortStableFunc(parts, func(a, b *header) int { return cmp.Compare(a.rank.number, b.rank.number) })
		d := &dataset{header: parts[0], name: parts[0].stem()}
		for _, h := range parts {
			d.paths = append(d.paths, h.path)
		}
		if d.rank.tiled {
			d.err = d.join(parts)
		}
		sets = append(sets, d)
	}
	return sets
}

func (h *header) firstPeriod() Period {
	for _, name := range slices.Sorted(maps.Keys(h.vars)) {
		if c := h.vars[name].clock; c != nil && len(c.periods) > 0 {
			return c.periods[0]
		}
	}
	return Period{}
}

func (d *dataset) join(parts []*header) error {
	for n := range max(d.rank.total, len(parts)) {
		// A lone XIOS file is judged by whether it covers the mesh.
		if d.rank.total == 0 && len(parts) == 1 {
			break
		}
		if n > 0 && n < len(parts) && parts[n].rank.number == n-1 {
			return fmt.Errorf("%s and %s both claim to be rank %d; move one away", parts[n-1].path, parts[n].path, n-1)
		}
		if n >= len(parts) || parts[n].rank.number != n {
			return fmt.Errorf("%s: the file of rank %d (%s_%04[2]d.nc) is missing; restore it, or name all the ranks with a directory or a pattern",
				d.label(), n, d.name)
		}
		if parts[n].rank.total != d.rank.total || n == d.rank.total && n > 0 {
			return fmt.Errorf("%s is from another decomposition than %s; move it away", parts[n].path, d.path)
		}
	}
	for _, h := range parts[1:] {
		for _, name := range []string{"kt", "frc_v", "frc_t", "frc_s"} {
			if !slices.Equal(h.numbers[name], d.numbers[name]) {
				return fmt.Errorf("%s: variable %s differs from that in %s, so they are not from one run; restore the file", h.path, name, d.path)
			}
		}
		for name := range h.vars {
			if d.vars[name] == nil {
				return fmt.Errorf("%s: variable %s is missing, though the other ranks have it; restore the file", d.path, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.vars)) {
		v := d.vars[name]
		for _, h := range parts[1:] {
			if err := v.absorb(h.vars[name], h.path); err != nil {
				return err
			}
		}
		slices.SortStableFunc(v.tiles, func(a, b tile) int { return cmp.Compare(a.box.J0, b.box.J0) })
		v.path = d.label()
	}
	return nil
}

// absorb adds another rank's part of the variable.
func (v *variable) absorb(o *variable, path string) error {
	if o == nil {
		return fmt.Errorf("%s: variable %s is missing, though the other ranks have it; restore the file", path, v.name)
	}
	if o.clock != nil && o.clock.err != nil && v.clock != nil {
		v.clock.err = cmp.Or(v.clock.err, o.clock.err)
	} else if o.records != v.records || (o.clock == nil) != (v.clock == nil) || v.clock != nil && v.clock.err == nil && !slices.Equal(o.clock.periods, v.clock.periods) {
		return o.errorf("its %d records do not match the %d in %s; %s", o.records, v.records, v.path, waitForIt)
	}
	if v.unbounded {
		v.grid.Nx, v.grid.Ny = max(v.grid.Nx, o.grid.Nx), max(v.grid.Ny, o.grid.Ny)
	}
	if o.grid.Nz != v.grid.Nz || !v.unbounded && o.grid != v.grid || o.units != v.units || !o.tiled {
		return o.errorf("its grid or units differ from those in %s; restore the file", v.path)
	}
	v.tiles, v.tallest = append(v.tiles, o.tiles...), max(v.tallest, o.tallest)
	return checkLimits(v.grid, 1)
}
