package integrate

import (
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A meter follows the progress of a stage. It counts work in values that are read.
type meter struct {
	report func(stage string, done float64) // may be nil

	mu          sync.Mutex
	stage       string
	done, total float64
}

func workOfState(m *ocean.Mesh) float64 { return 3 * float64(m.Cells()) }
func workOfTerm(m *ocean.Mesh) float64  { return 2 * float64(m.Columns()) }

// StartStage names the work that follows, which is to sum the whole of some series.
func (s *Summer) StartStage(stage string, series ...*ocean.Series) {
	m := &s.meter
	m.stage, m.done, m.total = stage, 0, 0
	for _, one := range series {
		for _, state := range one.States {
			m.total += workOfState(one.Mesh)
			if state.Budget != nil { // Its initial state is summed too.
				m.total += workOfState(one.Mesh)
			}
		}
		for _, term := range one.Terms {
			m.total += float64(len(term.Records)) * workOfTerm(one.Mesh)
		}
	}
}

func (m *meter) add(work float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += work
	if m.report != nil && m.total > 0 {
		m.report(m.stage, min(m.done/m.total, 1))
	}
}
