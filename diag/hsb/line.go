package hsb

import (
	"math"
	"strconv"
)

// AppendLine appends nine numbers to a line of text, for a file that a regression test compares. They are the heat [J],
// salt [kg] and volume [m3] of the cells, the inputs of those since the start, and the three of [Ledger.Residual].
//
// The residuals are small differences, so their eight digits show a change in the last bit of a few cells.
// Their sixteenth would also depend on which steps were taken with [Budget.AddFluxes].
func (l Ledger) AppendLine(line []byte) []byte {
	for _, amount := range [...]float64{
		l.Joules(l.Now.Heat), l.Kilograms(l.Now.Salt), l.Now.Volume.Hi,
		l.Joules(l.Inputs.Heat), l.Kilograms(l.Inputs.Salt), l.Inputs.Volume.Hi,
	} {
		line = appendColumn(line, amount, 17)
	}
	residual := l.Residual()
	for _, rate := range [...]float64{residual.Heat, residual.Salt, residual.Volume} {
		line = appendColumn(line, rate, 8)
	}
	return line
}

// appendColumn leaves a space where a number has no minus sign, so that the columns line up.
func appendColumn(line []byte, x float64, digits int) []byte {
	line = append(line, ' ')
	if x >= 0 {
		line, x = append(line, ' '), math.Abs(x) // A zero loses its sign.
	}
	return strconv.AppendFloat(line, x, 'e', digits-1, 64)
}
