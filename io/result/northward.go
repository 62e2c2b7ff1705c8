package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// In NetCDF the northward transports lie along a dimension of their own. Each variable is named by a
// prefix and the key that JSON has.
const (
	transportDimension = "northward_transport"
	transportPrefix    = "northward_"
	transportLatitude  = transportPrefix + "latitude"
)

var transportTexts = []struct {
	key, description string
	field            func(*audit.NorthwardTransport) *string
}{
	{"source", "series of the transport", func(t *audit.NorthwardTransport) *string { return &t.Source }},
	{"period_start", "start of the transport's mean", func(t *audit.NorthwardTransport) *string { return &t.Start }},
	{"period_end", "end of the transport's mean", func(t *audit.NorthwardTransport) *string { return &t.End }},
}

var transportNumbers = []struct {
	key, units, description string
	field                   func(*audit.NorthwardTransport) **float64
}{
	{
		"heat_W", "W", "implied northward transport of heat",
		func(t *audit.NorthwardTransport) **float64 { return &t.Heat },
	},
	{
		"salt_kg_s", "kg s-1", "implied northward transport of salt",
		func(t *audit.NorthwardTransport) **float64 { return &t.Salt },
	},
	{
		"heat_residual_W", "W", "part of the heat transport that comes of spreading the residual",
		func(t *audit.NorthwardTransport) **float64 { return &t.HeatResidual },
	},
	{
		"salt_residual_kg_s", "kg s-1", "part of the salt transport that comes of spreading the residual",
		func(t *audit.NorthwardTransport) **float64 { return &t.SaltResidual },
	},
}

// addTransports adds the variables of any northward transports.
func (f *recordFile) addTransports(transports []audit.NorthwardTransport) {
	if len(transports) == 0 {
		return
	}
	along := store.Dim{Name: transportDimension, Len: len(transports)}
	f.variables.addNumbers(transportLatitude, standardAttrs("latitude", "degrees_north"), along)
	for _, t := range transports {
		f.numbers[transportLatitude] = append(f.numbers[transportLatitude], t.Latitude)
	}
	for _, text := range transportTexts {
		name := transportPrefix + text.key
		length := store.Dim{Name: name + "_length", Len: 1}
		for _, t := range transports {
			f.texts[name] = append(f.texts[name], *text.field(&t))
			length.Len = max(length.Len, len(*text.field(&t)))
		}
		f.variables.addTexts(name, text.description, along, length)
	}
	for _, number := range transportNumbers {
		name, attrs := transportPrefix+number.key, valueAttrs(number.description, number.units)
		attrs["coordinates"] = store.Text(transportLatitude + " " + transportPrefix + "source")
		f.variables.addNumbers(name, attrs, along)
		f.numbers[name] = slices.Repeat([]float64{fill}, len(transports))
		for n, t := range transports {
			if x := *number.field(&t); x != nil {
				f.numbers[name][n] = *x
			}
		}
	}
}

// readTransports reads any northward transports, and returns the variables that it has not read.
func (l *loader) readTransports(f *store.Dataset) (others []*store.Var, err error) {
	latitude := f.Var(transportLatitude)
	if latitude == nil || len(latitude.Dims) != 1 || latitude.Dims[0].Name != transportDimension {
		return f.Vars, nil
	}
	if count := latitude.Dims[0].Len; count > maxRecords {
		return nil, fmt.Errorf("its %d northward transports are more than the limit of %d", count, maxRecords)
	}
	l.result.NorthwardTransport = make([]audit.NorthwardTransport, latitude.Dims[0].Len)
	for _, v := range f.Vars {
		wasRead, err := l.readTransportVariable(v)
		if err != nil {
			return nil, err
		}
		if !wasRead {
			others = append(others, v)
		}
	}
	return others, nil
}

func (l *loader) readTransportVariable(v *store.Var) (wasRead bool, err error) {
	transports := l.result.NorthwardTransport
	key, hasPrefix := strings.CutPrefix(v.Name, transportPrefix)
	if !hasPrefix || len(v.Dims) == 0 || v.Dims[0].Name != transportDimension {
		return false, nil
	}
	for _, text := range transportTexts {
		if text.key != key {
			continue
		}
		texts, err := v.Strings()
		if err != nil {
			return false, err
		}
		if len(texts) != len(transports) {
			return false, fmt.Errorf("variable %s does not have a value for each transport", v.Name)
		}
		for n := range texts {
			*text.field(&transports[n]) = texts[n]
		}
		return true, nil
	}
	if len(v.Dims) != 1 {
		return false, nil
	}
	if v.Name == transportLatitude {
		return true, eachKnown(v, len(transports), func(n int, x float64) { transports[n].Latitude = x })
	}
	for _, number := range transportNumbers {
		if number.key == key {
			return true, eachKnown(v, len(transports), func(n int, x float64) { *number.field(&transports[n]) = &x })
		}
	}
	return false, nil
}
