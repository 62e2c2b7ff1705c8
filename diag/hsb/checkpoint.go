package hsb

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// A checkpoint is stored little-endian, as
//
//	"HSBCHECK", the version (uint32), the fields of its struct in order, SHA-256 of all before
//
// Every version keeps that frame.
const (
	checkpointMagic   = "HSBCHECK"
	checkpointVersion = 1
)

// checkpoint is version 1. Its types are part of the format.
type checkpoint struct {
	LinearSurface, NoSeaLevel, NoUpwelling bool
	Constants
	Elapsed      float64
	Initial, Now Contents
	Inputs       Inputs
}

// ErrCheckpoint is wrapped by the errors of a checkpoint that cannot be used.
var ErrCheckpoint = errors.New("hsb: the checkpoint cannot be used")

// Checkpoint returns the budget's state in some 400 bytes, for
// [Config.Checkpoint]. They are the same on every rank, and say nothing of the
// decomposition.
func (b *Budget[F]) Checkpoint() ([]byte, error) {
	if b.pending {
		return nil, errUncollected
	}
	if !b.started {
		return nil, errNotStarted
	}
	l := b.ledger
	data := binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion)
	data, err := binary.Append(data, binary.LittleEndian, checkpoint{l.LinearSurface, l.NoSeaLevel, l.NoUpwelling, l.Constants, l.Elapsed, b.initial, l.Now, l.Inputs})
	digest := sha256.Sum256(data)
	return append(data, digest[:]...), err
}

func (c *checkpoint) read(data []byte, l *Ledger) error {
	const head = len(checkpointMagic) + 4
	damaged := fmt.Errorf("%w: it is damaged or cut short; restore it from a copy", ErrCheckpoint)
	end := len(data) - sha256.Size
	switch {
	case len(data) >= head && !bytes.HasPrefix(data, []byte(checkpointMagic)):
		return fmt.Errorf("%w: it is some other kind of data", ErrCheckpoint)
	case end < head || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]):
		return damaged
	}
	if version := binary.LittleEndian.Uint32(data[len(checkpointMagic):]); version != checkpointVersion {
		return fmt.Errorf("%w: it is of version %d, and this release reads version %d; use a later release", ErrCheckpoint, version, checkpointVersion)
	}
	if n, err := binary.Decode(data[head:end], binary.LittleEndian, c); err != nil || head+n != end || !c.finite() {
		return damaged
	}
	if c.Constants != l.Constants || c.LinearSurface != l.LinearSurface || c.NoSeaLevel != l.NoSeaLevel {
		describe := func(c Constants, linear, noSeaLevel bool) string {
			return fmt.Sprintf("rho0 = %v, cp = %v, linssh = %t and ssh = %t", c.Rho0, c.Cp, linear, !noSeaLevel)
		}
		return fmt.Errorf("%w: it has %s, but the budget has %s; give the budget the same", ErrCheckpoint,
			describe(c.Constants, c.LinearSurface, c.NoSeaLevel), describe(l.Constants, l.LinearSurface, l.NoSeaLevel))
	}
	return nil
}

func (c *checkpoint) finite() bool {
	in := c.Inputs
	sum := mpp.Total(in.Volume, in.Heat, in.Salt, in.AdvectedHeat, in.AdvectedSalt, mpp.DoubleDouble{Hi: c.Elapsed}).Hi
	return c.Elapsed >= 0 && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
