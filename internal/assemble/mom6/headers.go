package mom6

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
)

var headerRules = assemble.HeaderRules{
	Flat:    []string{wetColumns},
	Lists:   []string{"Rho_0", "C_p"},
	Totals:  totalNames(),
	Restate: restateCalendar,
	Examine: examine,
	Place:   placePiece,
}

// The marks that a header may have.
const (
	hasOwnAxes = "mom6: axes"
	isFromFMS  = "mom6: written by FMS"
	isRestart  = "mom6: restart"
)

// ownAxes are the names of the axes along x and y, in the diagnostics and in all other files.
var ownAxes = [][2]string{{"xh", "yh"}, {"xq", "yh"}, {"xh", "yq"}, {"lonh", "lath"}}

func isOnOwnAxes(file *store.Dataset) bool {
	return slices.ContainsFunc(ownAxes, func(axes [2]string) bool {
		return file.Var(axes[0]) != nil && file.Var(axes[1]) != nil
	})
}

func showsFMS(file *store.Dataset) bool {
	_, hasCount := file.Attrs.Number("NumFilesInSet")
	return hasCount || file.Attrs.Text("grid_tile") != "" || file.Attrs.Text("associated_files") != ""
}

func examine(h *assemble.Header, file *store.Dataset) {
	if !isOnOwnAxes(file) || file.Attrs.Text("mip_era") != "" {
		return
	}
	h.Marks[hasOwnAxes] = true
	h.Marks[isRestart] = file.Var("lonh") != nil && file.Var("Layer") != nil && file.Var("Temp") != nil
	h.Marks[isFromFMS] = showsFMS(file) || h.Marks[isRestart] || file.Var("Ah") != nil
}

// restateCalendar names the calendar as CF does. What FMS calls gregorian holds before 1582 too.
func restateCalendar(file *store.Dataset) (*store.Dataset, error) {
	if !isOnOwnAxes(file) || !showsFMS(file) {
		return file, nil
	}
	vars := slices.Clone(file.Vars)
	for n, v := range vars {
		if len(v.Dims) != 1 {
			continue
		}
		attrs, _ := v.Attrs() // Attributes that cannot be read name no calendar.
		if strings.EqualFold(cmp.Or(attrs.Text("calendar"), attrs.Text("calendar_type")), "gregorian") {
			attrs = maps.Clone(attrs)
			attrs["calendar"] = store.Text("proleptic_gregorian")
			vars[n] = v.Renamed(v.Name, v.Dims, attrs)
		}
	}
	return file.View(file.Attrs, vars), nil
}

// pieceName matches the name of one rank's piece, as in ocean.nc.0003.
var pieceName = regexp.MustCompile(`^(.*\.nc)\.(\d{4,8})$`)

// placePiece moves the variables of one piece to their place in the global grid. Any model may write through FMS.
func placePiece(h *assemble.Header, file *store.Dataset) error {
	total, _ := file.Attrs.Number("NumFilesInSet")
	name := pieceName.FindStringSubmatch(filepath.Base(h.Path))
	if !(total > 1) || name == nil { // A file that has been joined may keep the count.
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(h.Vars)) {
		if err := place(h.Vars[key], file); err != nil {
			return err
		}
	}
	number, _ := strconv.Atoi(name[2]) // It has at most eight digits.
	h.Rank = assemble.Rank{Tiled: true, Number: number, Total: int(min(total, field.MaxColumns))}
	h.Rank.Naming = &assemble.RankNaming{
		Folder: filepath.Dir(h.Path), Stem: strings.TrimSuffix(name[1], ".nc"), Pattern: name[1] + ".*",
		NameOf: func(rank int) string { return fmt.Sprintf("%s.%0*d", name[1], len(name[2]), rank) },
	}
	return nil
}

func place(v *field.Variable, file *store.Dataset) error {
	nx, i0, soundX := partOfAxis(file, v.Coordinates.X, v.Grid.Nx)
	ny, j0, soundY := partOfAxis(file, v.Coordinates.Y, v.Grid.Ny)
	if !soundX || !soundY {
		return v.Errorf("it is in a piece that FMS wrote, but the domain_decomposition of its axes is missing " +
			"or does not fit it; use the files as the model wrote them")
	}
	return v.Place(nx, ny, i0, j0, domain.Box{I0: i0, I1: i0 + v.Grid.Nx, J0: j0, J1: j0 + v.Grid.Ny})
}

// partOfAxis returns the global length of an axis, which may be nil, and where a piece of some length starts on it.
func partOfAxis(file *store.Dataset, axis *field.Scale, length int) (global, start int, sound bool) {
	if axis == nil {
		return 0, 0, false
	}
	attrs, _ := file.Var(axis.Name).Attrs()       // They were read with its values.
	ends := attrs["domain_decomposition"].Numbers // the first and the last index of all, and then of the piece
	const most = field.MaxColumns
	if len(ends) != 4 || !slices.IsSorted([]float64{-most, ends[0], ends[2], ends[3], ends[1], most}) {
		return 0, 0, false
	}
	return int(ends[1]-ends[0]) + 1, int(ends[2] - ends[0]), int(ends[3]-ends[2])+1 == length
}
