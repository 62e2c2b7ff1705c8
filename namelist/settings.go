package namelist

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Settings are the user's choices, from flags or a YAML file. A zero value
// leaves the choice to the run's own files.
type Settings struct {
	From    string  `yaml:"from"`
	Mesh    string  `yaml:"mesh"`
	Format  string  `yaml:"format"`
	Output  string  `yaml:"output"`
	Ranks   string  `yaml:"ranks"`
	Threads int     `yaml:"threads"`
	Backend string  `yaml:"backend"`
	Sum     string  `yaml:"sum"`
	Rho0    float64 `yaml:"rho0"` // [kg m-3]
	Cp      float64 `yaml:"cp"`   // [J kg-1 K-1]

	HeatTol   *float64 `yaml:"heat-tol"`   // [W m-2]
	SaltTol   *float64 `yaml:"salt-tol"`   // [g m-2 s-1]
	VolumeTol *float64 `yaml:"volume-tol"` // [mm yr-1]
	RTol      *float64 `yaml:"rtol"`       // of a content, in a comparison
	Complete  bool     `yaml:"complete"`   // in a comparison, both sides must have every record
	Maps      string   `yaml:"maps"`
	JUnit     string   `yaml:"junit"`

	Region            Regions `yaml:"region"`
	Regions           string  `yaml:"regions"` // a NetCDF file
	Layers            Layers  `yaml:"layers"`
	ReferenceSalinity float64 `yaml:"reference-salinity"` // of the fresh-water content [psu]
	Figures           string  `yaml:"figures"`            // a directory for a report's

	Transports bool `yaml:"transports"` // ask for them in an XIOS request

	FreeSurface string  `yaml:"free-surface"`
	TimeScheme  string  `yaml:"time-scheme"`
	TimeStep    float64 `yaml:"time-step"` // [s]
	Calendar    string  `yaml:"calendar"`
	Sampling    string  `yaml:"sampling"`
	BudgetStart *int    `yaml:"budget-start"` // the step whose state the restarts' *_ini hold

	Topology  *Topology          `yaml:"topology"`
	Processes map[string]bool    `yaml:"processes"`
	Variables map[string]Mapping `yaml:"variables"`
}

// Topology says which points of the grid are copies.
type Topology struct {
	Cyclic string `yaml:"cyclic"`
	Fold   string `yaml:"fold"`
	Halo   bool   `yaml:"halo"`
}

// A Mapping says which variable holds a quantity. In YAML, a bare name will do.
type Mapping struct {
	Name     string `yaml:"name"`     // or "none", to do without
	Units    string `yaml:"units"`    // in place of the file's
	Positive string `yaml:"positive"` // "in" or "out" of the ocean
}

// Limits on the settings.
const (
	maxThreads = 4096
	maxRanks   = 1 << 16
)

// Validate reports the first setting whose value is not allowed.
func (s *Settings) Validate() error {
	_, _, ranksErr := s.Layout()
	err := cmp.Or(
		oneOf("format", s.Format, "table", "csv", "json"),
		oneOf("backend", s.Backend, "auto", "go", "simd", "cuda"),
		oneOf("sum", s.Sum, "exact", "ddpdd"),
		oneOf("free-surface", s.FreeSurface, "linear", "nonlinear"),
		oneOf("time-scheme", s.TimeScheme, "rk3", "leapfrog"),
		oneOf("sampling", s.Sampling, "snapshot", "mean", "weighted-mean"),
		within("threads", float64(s.Threads), maxThreads),
		within("rho0", s.Rho0, 1e6), within("cp", s.Cp, 1e9), within("time-step", s.TimeStep, 1e9),
		within("reference-salinity", s.ReferenceSalinity, 1000), ranksErr,
	)
	for n, tolerance := range []*float64{s.HeatTol, s.SaltTol, s.VolumeTol, s.RTol} {
		if tolerance != nil {
			err = cmp.Or(err, within([]string{"heat-tol", "salt-tol", "volume-tol", "rtol"}[n], *tolerance, 1e30))
		}
	}
	if s.BudgetStart != nil {
		err = cmp.Or(err, within("budget-start", float64(*s.BudgetStart), math.MaxInt32))
	}
	if t := s.Topology; t != nil {
		err = cmp.Or(err, oneOf("cyclic", t.Cyclic, "none", "x", "y", "xy"), oneOf("fold", t.Fold, "none", "T", "F"))
	}
	for _, quantity := range slices.Sorted(maps.Keys(s.Variables)) {
		err = cmp.Or(err, oneOf(quantity+": positive", s.Variables[quantity].Positive, "in", "out"))
	}
	return err
}

// Layout reads the ranks setting. A bare number gives nj = 0, which leaves the
// shape open.
func (s *Settings) Layout() (ni, nj int, err error) {
	if s.Ranks == "" {
		return 1, 1, nil
	}
	across, up, shaped := strings.Cut(strings.ToLower(s.Ranks), "x")
	ni, err = strconv.Atoi(strings.TrimSpace(across))
	if shaped && err == nil {
		nj, err = strconv.Atoi(strings.TrimSpace(up))
	}
	if err != nil || ni < 1 || shaped && nj < 1 || ni > maxRanks/max(nj, 1) {
		return 0, 0, fmt.Errorf("ranks is %q; write it as 3x2 or 6, with at most %d in all", s.Ranks, maxRanks)
	}
	return ni, nj, nil
}

func oneOf(key, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; choose from %s", key, value, strings.Join(allowed, ", "))
}

func within(key string, value, limit float64) error {
	if value >= 0 && value <= limit {
		return nil
	}
	return fmt.Errorf("%s is %g; give a positive number up to %g", key, value, limit)
}
