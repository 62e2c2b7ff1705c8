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

// Every version of a checkpoint has the same frame. It is little-endian, and holds
//
//	"HSBCHECK", the version (uint32), the body, the SHA-256 of all that comes before
//
// The body of version 1 is a [checkpointV1]. That of version 2 is the same, and then an [entryV2] for each further
// tracer and each named input. A budget that has neither is saved as version 1, which earlier releases read.
const (
	checkpointMagic   = "HSBCHECK"
	checkpointVersion = 2
)

// ErrCheckpoint is wrapped by the errors of a checkpoint that cannot be used.
var ErrCheckpoint = errors.New("hsb: the checkpoint cannot be used")

var errDamagedCheckpoint = fmt.Errorf("%w: it is damaged or cut short; restore it from a copy", ErrCheckpoint)

// A checkpoint is what a budget needs to resume. This is its form in memory, which may change freely.
type checkpoint struct {
	Constants
	LinearSurface, NoSeaLevel, NoUpwelling bool

	Elapsed      float64 // [s]
	Initial, Now Contents
	Inputs       Inputs

	Tracers     []TracerLedger // Their Change is not kept.
	InputTotals []InputTotal   // Only the Name and the Total of each are kept.
}

// Checkpoint returns the budget's state, for [Config.Checkpoint]. It takes about 400 bytes, and 70 more for each
// further tracer or named input. They are the same on every rank, and say nothing of the decomposition.
func (b *Budget[F]) Checkpoint() ([]byte, error) {
	if b.pending {
		return nil, errUncollected
	}
	if !b.started {
		return nil, errNotStarted
	}
	if b.held.count > 0 {
		return nil, errHeldSteps
	}
	l := &b.ledger
	c := checkpoint{
		Constants:     l.Constants,
		LinearSurface: l.LinearSurface,
		NoSeaLevel:    l.NoSeaLevel,
		NoUpwelling:   l.NoUpwelling,
		Elapsed:       l.Elapsed,
		Initial:       b.initial,
		Now:           l.Now,
		Inputs:        l.Inputs,
		Tracers:       b.named.tracers,
		InputTotals:   b.named.inputs,
	}
	return c.encode()
}

func (c *checkpoint) encode() ([]byte, error) {
	version := uint32(checkpointVersion)
	if len(c.Tracers)+len(c.InputTotals) == 0 {
		version = 1
	}
	head := binary.LittleEndian.AppendUint32([]byte(checkpointMagic), version)
	data, err := binary.Append(head, binary.LittleEndian, toV1(c))
	if err == nil {
		data, err = appendEntriesV2(data, c)
	}
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(data)
	return append(data, digest[:]...), nil
}

// readCheckpoint decodes a checkpoint, and checks that it fits the settings of a ledger.
func readCheckpoint(data []byte, l *Ledger) (checkpoint, error) {
	version, body, err := openFrame(data)
	if err != nil {
		return checkpoint{}, err
	}
	if version < 1 || version > checkpointVersion {
		return checkpoint{}, fmt.Errorf("%w: it is of version %d, and this release reads up to version %d; "+
			"use a later release", ErrCheckpoint, version, checkpointVersion)
	}
	var stored checkpointV1
	size, err := binary.Decode(body, binary.LittleEndian, &stored)
	c := fromV1(&stored)
	entries := body[size:]
	fitsVersion := version == 1 && len(entries) == 0 || version == 2 && len(entries) > 0
	if err != nil || !fitsVersion || !readEntriesV2(entries, &c) || !c.finite() {
		return checkpoint{}, errDamagedCheckpoint
	}
	return c, c.checkSettings(l)
}

// openFrame checks the frame of a checkpoint, and returns what is inside it.
func openFrame(data []byte) (version uint32, body []byte, err error) {
	const bodyStart = len(checkpointMagic) + 4
	bodyEnd := len(data) - sha256.Size
	if len(data) >= bodyStart && !bytes.HasPrefix(data, []byte(checkpointMagic)) {
		return 0, nil, fmt.Errorf("%w: it is some other kind of data", ErrCheckpoint)
	}
	if bodyEnd < bodyStart || sha256.Sum256(data[:bodyEnd]) != [sha256.Size]byte(data[bodyEnd:]) {
		return 0, nil, errDamagedCheckpoint
	}
	return binary.LittleEndian.Uint32(data[len(checkpointMagic):]), data[bodyStart:bodyEnd], nil
}

// checkSettings returns an error unless the checkpoint has the constants and the free surface of a ledger.
func (c *checkpoint) checkSettings(l *Ledger) error {
	if c.Constants == l.Constants && c.LinearSurface == l.LinearSurface && c.NoSeaLevel == l.NoSeaLevel {
		return nil
	}
	describe := func(c Constants, linear, noSeaLevel bool) string {
		return fmt.Sprintf("rho0 = %v, cp = %v, linssh = %t and ssh = %t", c.Rho0, c.Cp, linear, !noSeaLevel)
	}
	return fmt.Errorf("%w: it has %s, but the budget has %s; give the budget the same", ErrCheckpoint,
		describe(c.Constants, c.LinearSurface, c.NoSeaLevel), describe(l.Constants, l.LinearSurface, l.NoSeaLevel))
}

// finite reports whether the inputs and the elapsed time are finite, and that time is not negative.
func (c *checkpoint) finite() bool {
	in := c.Inputs
	sum := mpp.Total(in.Volume, in.Heat, in.Salt, in.AdvectedHeat, in.AdvectedSalt, mpp.DoubleDouble{Hi: c.Elapsed}).Hi
	return c.Elapsed >= 0 && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
