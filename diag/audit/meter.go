package audit

import (
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A meter follows the work in levels read over a mesh.
type meter struct {
	report model.Progress

	mu          sync.Mutex
	stage       string
	done, total float64
}

func stateWork(m *model.Mesh) float64 { return 3 * float64(m.Cells()) }
func fluxWork(m *model.Mesh) float64  { return 2 * float64(m.Columns()) }

func (m *meter) start(stage string, series []*model.Series) {
	m.stage, m.done, m.total = stage, 0, 0
	for _, s := range series {
		for _, state := range s.States {
			if m.total += stateWork(s.Mesh); state.Budget != nil {
				m.total += stateWork(s.Mesh)
			}
		}
		for _, f := range s.Fluxes {
			m.total += float64(len(f.Records)) * fluxWork(s.Mesh)
		}
	}
}

func (m *meter) add(work float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.done += work; m.report != nil && m.total > 0 {
		m.report(m.stage, min(m.done/m.total, 1))
	}
}
