package demo

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
)

// Options describe a run. Errors call them by the names of their flags.
type Options struct {
	Size    domain.Grid
	Records int  // the number of snapshots
	Steps   int  // the number of steps from one snapshot to the next
	Leak    bool // whether heat leaks in during the middle interval

	Threads int         // 0 means all cores
	Backend hsb.Backend // a back end of the processor, or OnGPU
	// Progress, unless it is nil, is told the share of a stage that is done.
	Progress func(stage string, done float64)

	Files Files
	Storage
}

// OnGPU is the back end that steps the ocean on a GPU, and takes its budget there.
const OnGPU hsb.Backend = "cuda"

// Files says how much is written beside the mesh and the namelist.
type Files string

// Each choice also writes all that the one before it writes.
const (
	Contents Files = "contents" // snapshots of the thickness and the tracers
	Budget   Files = "budget"   // the sea level and the surface fluxes
	All      Files = "all"      // the lateral transports and a restart
)

// Storage says how the files are laid out.
type Storage struct {
	Float32 bool // whether the output streams have single precision
	Deflate int  // the level of compression, which also turns on shuffling; 0 means none
	Chunks  Chunks
	Tiles   domain.Layout // how each output stream is cut into files
}

// Chunks is the shape of the chunks of a 3-D variable.
type Chunks string

// These are the shapes that a user can choose.
const (
	ByLevel   Chunks = "level"
	ByRecord  Chunks = "record"
	ByLibrary Chunks = "library" // as libnetcdf chooses
	Classic   Chunks = "classic" // no chunks, in the 64-bit offset format
)

// spanLevels reports whether a chunk may hold more than one level.
func (c Chunks) spanLevels() bool { return c == ByRecord || c == ByLibrary }

// ParseSize reads a size such as 48x36x12.
func ParseSize(text string) (domain.Grid, error) {
	n := parseDimensions(text)
	if len(n) != 3 {
		return domain.Grid{}, fmt.Errorf("--size is %q; give columns, rows and levels, as in 48x36x12", text)
	}
	return domain.Grid{Nx: n[0], Ny: n[1], Nz: n[2]}, nil
}

// ParseTiles reads a layout such as 3x2.
func ParseTiles(text string) (domain.Layout, error) {
	n := parseDimensions(text)
	if len(n) != 2 {
		return domain.Layout{}, fmt.Errorf("--tiles is %q; give a layout, as in 3x2", text)
	}
	return domain.Layout{Ni: n[0], Nj: n[1]}, nil
}

// parseDimensions returns the integers between the x's of a text, or nil.
func parseDimensions(text string) (all []int) {
	for word := range strings.SplitSeq(text, "x") {
		n, err := strconv.Atoi(word)
		if err != nil {
			return nil
		}
		all = append(all, n)
	}
	return all
}

const (
	maxLevels  = 2048 // A run with more levels could not be read.
	maxRecords = 10000
)

func checkSize(g domain.Grid) error {
	switch {
	case g.Nx < 3 || g.Ny < 3 || g.Nz < 2:
		return fmt.Errorf("--size is %v, but the least is 3x3x2: the first and last rows and the last level are dry", g)
	case g.Nz > maxLevels || float64(g.Nx)*float64(g.Ny)*float64(g.Nz) > math.MaxInt32:
		return fmt.Errorf("--size is %v, but the most is %d levels and %d cells", g, maxLevels, math.MaxInt32)
	}
	return nil
}

func (o *Options) validate() error {
	if err := checkSize(o.Size); err != nil {
		return err
	}
	switch {
	case o.Records < 1 || o.Records > maxRecords:
		return fmt.Errorf("--records is %d; give from 1 to %d", o.Records, maxRecords)
	case o.Steps < 1 || o.Steps > daysInYear:
		return fmt.Errorf("--steps is %d; give from 1 to %d", o.Steps, daysInYear)
	case o.Leak && o.Records < 2:
		return errors.New("--leak lies between two records; give --records 2 or more")
	case !slices.Contains([]Files{Contents, Budget, All}, o.Files):
		return fmt.Errorf("--files is %q; give all, budget or contents", o.Files)
	case !slices.Contains([]Chunks{ByLevel, ByRecord, ByLibrary, Classic}, o.Chunks):
		return fmt.Errorf("--chunks is %q; give level, record, library or classic", o.Chunks)
	case o.Deflate < 0 || o.Deflate > 9:
		return fmt.Errorf("--deflate is %d; give from 0 to 9", o.Deflate)
	case o.Deflate > 0 && o.Chunks == Classic:
		return errors.New("the classic format has no compression; leave out --deflate, or choose other --chunks")
	case o.Tiles.Ni < 1 || o.Tiles.Nj < 1 || o.Tiles.Ni > o.Size.Nx || o.Tiles.Nj > o.Size.Ny:
		return fmt.Errorf("--tiles is %dx%d; give from 1x1 to %dx%d", o.Tiles.Ni, o.Tiles.Nj, o.Size.Nx, o.Size.Ny)
	}
	return o.checkMemory()
}

// totalSteps returns the number of steps in the run.
func (o *Options) totalSteps() int { return o.Records * o.Steps }

// leakSteps returns the first and last steps of the leak, which fill the interval
// between two records.
func (o *Options) leakSteps() (first, last int) {
	before := o.Records / 2
	return before*o.Steps + 1, (before + 1) * o.Steps
}
