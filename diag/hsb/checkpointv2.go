package hsb

import (
	"encoding/binary"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// entryV2 is a further tracer or a named input in a checkpoint of version 2. Its fields are stored in order, with no
// padding, and its name follows them. Like the types of version 1, it must never change.
type entryV2 struct {
	IsTracer     bool
	NameBytes    uint32
	Input        doubleDoubleV1
	Initial, Now doubleDoubleV1 // These and the time are 0 for an input.
	Elapsed      float64        // [s]
}

func appendEntriesV2(data []byte, c *checkpoint) (_ []byte, err error) {
	add := func(name string, entry entryV2) {
		entry.NameBytes = uint32(len(name))
		if err == nil {
			data, err = binary.Append(data, binary.LittleEndian, entry)
			data = append(data, name...)
		}
	}
	for _, t := range c.Tracers {
		add(t.Name, entryV2{
			IsTracer: true, Input: doubleDoubleV1(t.Input), Initial: doubleDoubleV1(t.initial),
			Now: doubleDoubleV1(t.Now), Elapsed: t.Elapsed,
		})
	}
	for _, in := range c.InputTotals {
		add(in.Name, entryV2{Input: doubleDoubleV1(in.Total)})
	}
	return data, err
}

// readEntriesV2 adds the entries in some data to a checkpoint. It reports whether the data are whole entries.
func readEntriesV2(data []byte, c *checkpoint) bool {
	for len(data) > 0 {
		var entry entryV2
		size, err := binary.Decode(data, binary.LittleEndian, &entry)
		if err != nil || uint64(entry.NameBytes) > uint64(len(data)-size) {
			return false
		}
		end := size + int(entry.NameBytes)
		name, input := string(data[size:end]), mpp.DoubleDouble(entry.Input)
		data = data[end:]
		if !entry.IsTracer {
			c.InputTotals = append(c.InputTotals, InputTotal{NamedInput: NamedInput{Name: name}, Total: input})
			continue
		}
		c.Tracers = append(c.Tracers, TracerLedger{
			Name: name, Input: input, initial: mpp.DoubleDouble(entry.Initial), Now: mpp.DoubleDouble(entry.Now),
			Elapsed: entry.Elapsed,
		})
	}
	return true
}
