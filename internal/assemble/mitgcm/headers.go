package mitgcm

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
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/mds"
)

var headerRules = assemble.HeaderRules{
	WithLevels:     []string{thirdOrderSign},
	Flat:           []string{"XC", "YC", "DXG", "DYG"},
	Lists:          []string{levelThicknesses},
	SameInAllTiles: []string{stepList, timesList},
	Attrs:          []string{"history"},
	Restate:        restate,
	Examine:        examine,
	Place:          placeTile,
}

// The marks that a header may have.
const (
	isOwn       = "mitgcm: own"
	isFromMNC   = "mitgcm: mnc"
	isUndated   = "mitgcm: undated"
	lacksLevels = "mitgcm: lacks levels"
)

// The lists that a header may have. No variable can have these names.
const (
	stepList        = "/step"   // of an MDS file, or the first of an mnc file
	timesList       = "/times"  // as in [mds.Times], or the time of each record of an mnc file [s]
	recordStepsList = "/steps"  // the step of each record of an mnc file
	levelsList      = "/levels" // the numbers of the levels that an mnc file of diagnostics has
)

const levelThicknesses = "DRF"

// usualNames gives the variables of the dumps, the pickups and mnc's grid their names in the diagnostics and in MDS.
var usualNames = map[string]string{
	"T": "THETA", "Theta": "THETA", "Temp": "THETA", "S": "SALT", "Salt": "SALT", "Eta": "ETAN", "EtaN": "ETAN",
	"rAc": "RAC", "drF": levelThicknesses, "xC": "XC", "yC": "YC", "dxG": "DXG", "dyG": "DYG",
}

// mncLevels matches the dimension of the levels in mnc's diagnostics, as in Zmd000008.
var mncLevels = regexp.MustCompile(`^Z[mlu]?d\d+$`)

func isMDS(file *store.Dataset) bool { return file.Attrs[mds.DimList].Numbers != nil }

func isMNC(file *store.Dataset) bool {
	return file.Attrs["tile_number"].Numbers != nil && file.Attrs["sNx"].Numbers != nil
}

// restate gives the variables their usual names. It hides mnc's time coordinate, which is dated later.
func restate(file *store.Dataset) (*store.Dataset, error) {
	if !isMDS(file) && !isMNC(file) {
		return file, nil
	}
	var vars []*store.Var
	for _, v := range file.Vars {
		name, dims := cmp.Or(usualNames[v.Name], v.Name), slices.Clone(v.Dims)
		if v.Name == "T" && len(dims) == 1 {
			name = timesList
		}
		for d, dim := range dims {
			if mncLevels.MatchString(dim.Name) {
				dims[d].Name = "k"
			}
		}
		attrs, err := v.Attrs()
		if err != nil {
			return nil, err
		}
		vars = append(vars, v.Renamed(name, dims, attrs))
	}
	return file.View(file.Attrs, vars), nil
}

// nameParts matches a stem that is a stream, perhaps a step, and perhaps a tile.
var nameParts = regexp.MustCompile(`^(.*?)(?:\.(\d{10}))?(\.\d{3,}\.\d{3,}|\.t\d{3,})?$`)

func examine(h *assemble.Header, file *store.Dataset) {
	switch {
	case isMDS(file):
		h.Marks[isOwn] = true
		h.Lists[stepList], h.Lists[timesList] = file.Attrs[mds.Step].Numbers, file.Attrs[mds.Times].Numbers
	case isMNC(file):
		h.Marks[isOwn], h.Marks[isFromMNC] = true, true
		if step, err := strconv.ParseFloat(nameParts.FindStringSubmatch(h.Stem())[2], 64); err == nil {
			h.Lists[stepList] = []float64{step}
		}
		variables := map[string]string{timesList: timesList, levelsList: "diag_levels", recordStepsList: "iter"}
		for list, name := range variables {
			if v := file.Var(name); v != nil {
				h.Lists[list], _ = v.Floats() // Closing the file reports any error.
			}
		}
	}
}

// A tiling is where one file lies in the global grid.
type tiling struct {
	nx, ny int
	box    domain.Box
}

func (t tiling) isSound() bool {
	whole := domain.Box{I1: t.nx, J1: t.ny}
	return !t.box.Empty() && t.box.Intersect(whole) == t.box &&
		t.nx%t.box.Nx() == 0 && t.ny%t.box.Ny() == 0 && t.box.I0%t.box.Nx() == 0 && t.box.J0%t.box.Ny() == 0
}

// across returns the number of tiles along x.
func (t tiling) across() int { return t.nx / t.box.Nx() }

func tilingOfMDS(file *store.Dataset) tiling {
	list := append(slices.Clone(file.Attrs[mds.DimList].Numbers), 1, 1, 1) // A file may have only x.
	at := func(n int) int { return int(list[n]) }
	return tiling{nx: at(0), ny: at(3), box: domain.Box{I0: at(1) - 1, I1: at(2), J0: at(4) - 1, J1: at(5)}}
}

// tilingOfMNC takes a file for the whole grid if it has been joined, and has kept the attributes of a tile.
func tilingOfMNC(h *assemble.Header, file *store.Dataset) tiling {
	count := func(name string) int {
		x, _ := file.Attrs.Number(name)
		return int(max(1, min(x, field.MaxColumns)))
	}
	t := tiling{nx: count("Nx"), ny: count("Ny")}
	for _, v := range h.Vars {
		if v.Grid.Nx >= t.nx && v.Grid.Ny >= t.ny {
			t.box = domain.Box{I1: t.nx, J1: t.ny}
			return t
		}
	}
	width, height, number := count("sNx"), count("sNy"), count("tile_number")-1
	across := max(1, t.nx/width)
	i, j := number%across*width, number/across*height
	t.box = domain.Box{I0: i, I1: i + width, J0: j, J1: j + height}
	return t
}

// placeTile moves the variables of one tile to their place. It leaves out the further face that mnc gives some, since
// that belongs to the next tile.
func placeTile(h *assemble.Header, file *store.Dataset) error {
	if !h.Marks[isOwn] || len(h.Vars) == 0 && !h.Marks[isFromMNC] && !strings.Contains(h.Stem(), ".") {
		return nil
	}
	t, described := tiling{}, h.Path
	if h.Marks[isFromMNC] {
		t = tilingOfMNC(h, file)
	} else {
		t, described = tilingOfMDS(file), strings.TrimSuffix(h.Path, ".data")+".meta"
	}
	if !t.isSound() {
		return store.Corruptf("%s: it puts the file at %v, which is no tile of %dx%d", described, t.box, t.nx, t.ny)
	}
	total := t.across() * (t.ny / t.box.Ny())
	for _, name := range slices.Sorted(maps.Keys(h.Vars)) {
		v := h.Vars[name]
		if v.Grid.Nx < t.box.Nx() || v.Grid.Nx > t.box.Nx()+1 || v.Grid.Ny < t.box.Ny() || v.Grid.Ny > t.box.Ny()+1 {
			return v.Errorf("its size, %v, is not that of its tile; use the files as the model wrote them", v.Grid)
		}
		if total == 1 && v.Grid.Box() == t.box {
			continue
		}
		if err := v.Place(t.nx, t.ny, t.box.I0, t.box.J0, t.box); err != nil {
			return err
		}
	}
	if total > 1 {
		number := t.box.J0/t.box.Ny()*t.across() + t.box.I0/t.box.Nx()
		h.Rank = assemble.Rank{Tiled: true, Number: number, Total: total, Naming: namingOf(h, file, t)}
	}
	return nil
}

func namingOf(h *assemble.Header, file *store.Dataset, t tiling) *assemble.RankNaming {
	stem := strings.TrimSuffix(h.Stem(), nameParts.FindStringSubmatch(h.Stem())[3])
	naming := &assemble.RankNaming{Folder: filepath.Dir(h.Path), Stem: stem, Pattern: stem + ".*.data"}
	naming.NameOf = func(n int) string { return fmt.Sprintf("%s.%03d.%03d.data", stem, n%t.across()+1, n/t.across()+1) }
	if !h.Marks[isFromMNC] {
		return naming
	}
	naming.Pattern = stem + ".t*.nc"
	naming.NameOf = func(n int) string { return fmt.Sprintf("%s.t%03d.nc", stem, n+1) }
	alongX, _ := file.Attrs.Number("nPx")
	alongY, _ := file.Attrs.Number("nPy")
	if alongX*alongY > 1 && mncFolder.MatchString(filepath.Base(naming.Folder)) { // Each process has a folder.
		naming.Folder = filepath.Dir(naming.Folder)
	}
	return naming
}
