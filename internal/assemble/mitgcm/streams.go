package mitgcm

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// The file and the group in which the user asks for diagnostics.
const diagnosticsFile, diagnosticsGroup = "data.diagnostics", "diagnostics_list"

// mostStreams is far more than the model has room for, unless it was built for them.
const mostStreams = 1000

// A streamRequest is what data.diagnostics asks of one stream.
type streamRequest struct {
	frequency  float64 // positive for means, and negative for snapshots [s]
	firstLevel float64 // 0 if it has all the levels
}

// streamRequests returns them by the name of the stream.
func (p *parameters) streamRequests() map[string]streamRequest {
	requests := map[string]streamRequest{}
	for n := 1; n <= mostStreams; n++ {
		if name := p.text(diagnosticsFile, fmt.Sprintf("fileName(%d)", n)); name != "" {
			frequency, _ := lookUp(p, diagnosticsFile, fmt.Sprintf("frequency(%d)", n), (*namelist.Namelist).Float)
			requests[filepath.Base(name)] = streamRequest{frequency: frequency, firstLevel: p.firstLevel(n)}
		}
	}
	return requests
}

// firstLevel returns the first that stream n asks for, as in levels(1:3,n) = 1., 2., 3.
func (p *parameters) firstLevel(n int) (level float64) {
	startsAtFirst := regexp.MustCompile(fmt.Sprintf(`^levels\((1|1?:\d*),%d\)$`, n))
	for _, key := range p.files[diagnosticsFile].Keys(diagnosticsGroup) {
		if startsAtFirst.MatchString(key) {
			level, _ = lookUp(p, diagnosticsFile, key+"(1)", (*namelist.Namelist).Float)
		}
	}
	return level
}
