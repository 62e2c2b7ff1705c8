package audit

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// This file counts the arrays that grow with the grid against the memory limit, before they are allocated.

// These are the sizes of what is kept for each column of a mesh [bytes].
const (
	positionsBytes = 2 * ocean.PlaneBytes // a longitude and a latitude
	gainsBytes     = 3 * ocean.PlaneBytes // an integrate.Gains
	sumDownBytes   = 3 * ocean.PlaneBytes // an integrate.ColumnSums
	residualsBytes = 2 * ocean.PlaneBytes // a columnResiduals
	verdictBytes   = 16                   // an hsb.Verdict
	pointerBytes   = 8
	leakBytes      = 96 // a LeakingColumn with its position, and its place in the list of a leak
)

// stateBytes is the size of a state's integrate.ColumnValues, for each column. It has a plane for each
// of the ocean's own quantities, and one for the depth.
func stateBytes(s *ocean.Series) int { return (len(s.Quantities.Of(ocean.Own)) + 1) * ocean.PlaneBytes }

// basinBytes is the size of the masks of a basin that is only a part of a mesh, for each column.
func basinBytes(m *ocean.Mesh) int {
	const flatMasks = 3
	return (m.Nz+domain.LevelsPerByte-1)/domain.LevelsPerByte + flatMasks
}

// A reservation is the memory that one piece of work has set aside.
type reservation struct {
	run   *ocean.Run
	bytes int
}

// add is [ocean.Run.Reserve].
func (r *reservation) add(m *ocean.Mesh, bytesPerColumn int, option string) error {
	err := r.run.Reserve(m, bytesPerColumn, option)
	if err == nil {
		r.bytes += bytesPerColumn * m.Columns()
	}
	return err
}

// release gives back all that has been added.
func (r *reservation) release() {
	r.run.Memory.Release(r.bytes)
	r.bytes = 0
}

// positionsOf reads the positions of a mesh's columns. The mesh keeps them, so their memory stays reserved.
func (a *Audit) positionsOf(m *ocean.Mesh) (ocean.Positions, error) {
	if !a.hasPositions[m] {
		if err := a.run.Reserve(m, positionsBytes, ""); err != nil {
			return ocean.Positions{}, err
		}
		a.hasPositions[m] = true
	}
	return m.Positions(a.run.NewReader())
}

// reserveSecondRun sets aside as much again as the audit has reserved, for another run of the same grid.
func (a *Audit) reserveSecondRun() (*reservation, error) {
	bytes := new(memory.Account).Room() - a.run.Memory.Room()
	if err := reserveForOtherRun(a.run, bytes); err != nil {
		return nil, err
	}
	return &reservation{run: a.run, bytes: bytes}, nil
}

// reserveForOtherRun takes some bytes out of a run's room. If they do not fit on some rank, all get an error.
func reserveForOtherRun(run *ocean.Run, bytes int) error {
	err := run.Memory.Reserve(bytes)
	if err != nil {
		err = fmt.Errorf("%s: keeping a second run open beside this one %w; give the job more", run.Meshes[0].Name, err)
	}
	return team.Agree(run.Comm, err)
}
