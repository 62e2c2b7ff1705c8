package reading_test

import (
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// An archive is a band of ocean as CMIP stores it, with a file for each variable. Its grid is given by 2-D positions,
// but its cells are boxes of 30 by 10 degrees from 20 S to 60 N. It has no land.
// Its levels end at 10, 40 and 100 m.
type archive struct {
	files         map[string]*file
	thetao, areas *file   // which are among the files
	volume, heat  float64 // the right contents of each record [m3], [degC m3]
}

const (
	thetaoName = "thetao_Omon_A_historical_r1i1p1f1_gn_200001-200002.nc"
	areasName  = "areacello_Ofx_A_historical_r1i1p1f1_gn.nc"

	// Some cases add these files.
	soName          = "so_Omon_A_historical_r1i1p1f1_gn_200001-200002.nc"
	laterThetaoName = "thetao_Omon_A_historical_r1i1p1f1_gn_200003-200004.nc"
)

var (
	archiveDims  = dims{{Name: "time", Len: 2}, {Name: "lev", Len: 3}, {Name: "j", Len: 8}, {Name: "i", Len: 12}}
	archiveCells = archiveDims[1:]
	archivePlane = archiveDims[2:]
)

func newArchive() *archive {
	a := &archive{thetao: testfiles.New(), areas: testfiles.New()}
	two, corners := dims{{Name: "bnds", Len: 2}}, slices.Concat(archivePlane, dims{{Name: "vertices", Len: 4}})
	lon := a.areas.Add("longitude", archivePlane, 0).Set("units", "degrees_east").Set("bounds", "vertices_longitude")
	lat := a.areas.Add("latitude", archivePlane, 0).Set("units", "degrees_north").Set("bounds", "vertices_latitude")
	var lonCorners, latCorners, areas, temperatures []float64
	for c := range lon.Values {
		west, south := float64(30*(c%12)), float64(10*(c/12)-20)
		lon.Values[c], lat.Values[c] = west+15, south+5
		lonCorners = append(lonCorners, west, west+30, west+30, west)
		latCorners = append(latCorners, south, south, south+10, south+10)
		height := math.Sin((south+10)*math.Pi/180) - math.Sin(south*math.Pi/180)
		areas = append(areas, 6371e3*6371e3*math.Pi/6*height)
		temperatures = append(temperatures, 12+10*math.Sin(float64(c*c+1)))
		a.volume += 100 * areas[c]
		a.heat += 100 * areas[c] * temperatures[c]
	}
	a.areas.Add("vertices_longitude", corners, lonCorners...)
	a.areas.Add("vertices_latitude", corners, latCorners...)
	a.thetao = a.areas.Copy()
	a.areas.Add("areacello", archivePlane, areas...).Set("units", "m2")

	f := a.thetao
	f.Add("time", archiveDims[:1], 15, 45).Set("units", "days since 2000-01-01").Set("calendar", "360_day")
	f.Add("time_bounds", slices.Concat(archiveDims[:1], two), 0, 30, 30, 60)
	f.Add("lev", archiveCells[:1], 5, 25, 70).Set("units", "m").Set("bounds", "lev_bnds")
	f.Add("lev_bnds", slices.Concat(archiveCells[:1], two), 0, 10, 10, 40, 40, 100)
	f.Add("thetao", archiveDims, slices.Repeat(temperatures, 6)...).Set("units", "degC")
	a.files = map[string]*file{thetaoName: a.thetao, areasName: a.areas}
	return a
}

// another returns a file with the coordinates of the temperature, and another variable in its place.
func (a *archive) another(name string, shape dims, values ...float64) *file {
	f := a.thetao.Copy().Drop("thetao")
	f.Add(name, shape, values...)
	return f
}

// thicknesses returns a file whose thkcello is that of the levels, times a factor.
func (a *archive) thicknesses(factor float64) *file {
	f := a.another("thkcello", archiveDims, 0)
	for n := range f.Var("thkcello").Set("units", "m").Values {
		f.Var("thkcello").Values[n] = factor * []float64{10, 30, 60}[n/96%3]
	}
	return f
}

// take gives every file the same new columns or rows.
func (a *archive) take(dim string, indices ...int) {
	for _, f := range a.files {
		*f = *f.Take(dim, indices...)
	}
}

// setColumn gives some levels of a column a stored temperature that stands for land, and takes them out of the answer.
func (a *archive) setColumn(i, j, firstLevel int, land float64) {
	for k := firstLevel; k < 3; k++ {
		volume := *a.areas.Var("areacello").At(j, i) * []float64{10, 30, 60}[k]
		a.volume -= volume
		a.heat -= volume * *a.thetao.Var("thetao").At(0, k, j, i)
		*a.thetao.Var("thetao").At(0, k, j, i) = land
		*a.thetao.Var("thetao").At(1, k, j, i) = land
	}
}

func (a *archive) write(t *testing.T) (dir string) { return (&fixture{files: a.files}).write(t) }

func upTo(n int) (indices []int) {
	for i := range n {
		indices = append(indices, i)
	}
	return indices
}

// northFirst reverses the rows of a file.
func northFirst(f *file) *file { return f.Take("j", 7, 6, 5, 4, 3, 2, 1, 0) }

// An archiveCase changes the archive. Without a refusal, the first series must have the right contents.
type archiveCase struct {
	name     string
	change   func(a *archive)
	settings string
	warning  string // a regular expression that some warning must match, or ""
	refusal  string
}

func runArchiveCases(t *testing.T, cases []archiveCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := newArchive()
			c.change(a)
			if c.refusal != "" {
				audittest.Refused(t, c.refusal, c.settings, a.write(t))
				return
			}
			result := audittest.Run(t, c.settings, a.write(t))
			first := result.Records[0].Source
			records := slices.DeleteFunc(result.Records, func(r audit.Record) bool { return r.Source != first })
			want := testfiles.Integrals{Volume: a.volume, Heat: a.heat}
			audittest.Holds(t, records, []testfiles.Integrals{want, want}, 1e-13)
			if !slices.ContainsFunc(result.Warnings, regexp.MustCompile(c.warning).MatchString) {
				t.Errorf("no warning is like %q: %q", c.warning, result.Warnings)
			}
		})
	}
}
