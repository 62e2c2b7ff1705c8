package capi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/sys/atomicfile"
)

// ErrUnsaved is wrapped by the errors of writing a checkpoint.
var ErrUnsaved = errors.New("hsb: the checkpoint was not saved")

// Checkpoint is hsb_checkpoint.
func (m *Model) Checkpoint() ([]byte, error) {
	if err := m.checkHasResults(); err != nil {
		return nil, err
	}
	return m.budget.Checkpoint()
}

// Save is hsb_save.
func (m *Model) Save(path string) error {
	data, err := m.Checkpoint()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(path, data); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	return nil
}

// Restore is hsb_restore.
func (m *Model) Restore(data []byte) error { return m.setCheckpoint(data, "", nil) }

// Load is hsb_load.
func (m *Model) Load(path string) error {
	data, err := readCheckpoint(path)
	if err != nil {
		err = fmt.Errorf("%w: %w", hsb.ErrCheckpoint, err)
	}
	return m.setCheckpoint(data, path, err)
}

// readCheckpoint reads only the start of a large file. That is enough to show that the file is no checkpoint.
func readCheckpoint(path string) ([]byte, error) {
	const maxBytes = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, readErr := io.ReadAll(io.LimitReader(file, maxBytes))
	closeErr := file.Close()
	return data, cmp.Or(readErr, closeErr)
}

// setCheckpoint keeps a copy of a checkpoint for the start, with the path that it came from and any error in reading.
func (m *Model) setCheckpoint(data []byte, path string, readErr error) error {
	if err := m.checkBeforeStart("a checkpoint"); err != nil {
		return m.Fail(err)
	}
	m.checkpoint = append([]byte{}, data...) // This is never nil, so even an empty checkpoint is examined.
	m.checkpointPath = path
	return m.recordSet("checkpoint", readErr)
}
