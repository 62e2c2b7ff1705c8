package field

import (
	"math"
	"slices"
)

// This file looks for a ladder whose step and origin may be anything. See evidence.go.

// orEvenSteps looks in sorted values for a wider ladder of any step and origin. Packing leaves one, and so does
// a change of units. If float32 was multiplied by some factor, the step doubles from one power of two to the next.
func (l ladder) orEvenSteps(values []float64) ladder {
	magnitudes := make([]float64, len(values))
	for n, x := range values {
		magnitudes[n] = math.Abs(x)
	}
	slices.Sort(magnitudes)
	middle, largest := magnitudes[len(values)/2], magnitudes[len(values)-1]
	near := slices.DeleteFunc(magnitudes, func(x float64) bool { return x < middle/2 || x > 2*middle })
	// The offset of a packing may be far larger than the values that were sampled.
	local, step := commonStep(near, middle*0x1p-51, 4), commonStep(values, largest*0x1p-45, 3)
	if step == 0 && !l.Rounded() {
		step = packingStep(values, largest*0x1p-45)
	}
	switch {
	case local > max(middle*0x1p-26, 1.5*l.Spacing(middle)) && local < middle*0x1p-21:
		return ladder{Precision{Bits: float32Bits - 1, Step: step}, roughLog2(local)}
	case local > 1.5*max(step, l.Spacing(middle)):
		return ladder{Precision{Bits: max(1, int(roughLog2(middle/local))), Step: step}, roughLog2(local)}
	case step > 1.5*l.Spacing(middle):
		return ladder{Precision{Step: step}, roughLog2(step)}
	}
	return l
}

// gapsBetween returns the sorted gaps between sorted values, less those that some noise explains.
func gapsBetween(values []float64, noise float64) (gaps []float64) {
	gaps = make([]float64, 0, len(values))
	for n := 1; n < len(values); n++ {
		if gap := values[n] - values[n-1]; gap > 2*noise {
			gaps = append(gaps, gap)
		}
	}
	slices.Sort(gaps)
	return gaps
}

// commonStep returns the greatest common divisor of the gaps between sorted values. A gap may be off by some
// noise. It returns 0 if there is no divisor that chance does not explain.
//
// In this file, a surprise is the binary logarithm of the odds against the gaps fitting a step by chance.
func commonStep(values []float64, noise float64, orders int) float64 {
	gaps := gapsBetween(values, noise)
	// Euclid's algorithm multiplies the error by the quotients. The gaps between the gaps have the same divisor
	// and are far shorter, and taking them only doubles the error. That is done up to some order.
	var short []float64
	ofOrder, shortNoise := gaps, noise
	for order := 0; order < orders && len(ofOrder) > 0; order++ {
		short = append(short, ofOrder[:min(len(ofOrder), 6)]...)
		if order < orders-1 {
			shortNoise *= 2
			ofOrder = gapsBetween(ofOrder, shortNoise)
		}
	}
	slices.Sort(short)
	if len(short) == 0 {
		return 0
	}
	all := slices.Concat(short, gaps)
	step, stepError, surprise := all[0], shortNoise, 0.0
	for n := 0; n < len(all); n++ {
		steps := math.RoundToEven(all[n] / step)
		rest, slack := math.Abs(all[n]-float64(steps*step)), shortNoise+float64(steps*stepError)
		switch {
		case slack > step/8:
			return 0
		case rest > slack:
			step, stepError, surprise, n = rest, slack, 0, -1 // Start again, with the remainder as the step.
		// A linear profile has equal gaps too, so those are no evidence unless they are very small.
		case n > 0 && (all[n]-all[n-1] > 2*noise || noise < step*0x1p-20 && step < math.Abs(values[0])*0x1p-13):
			step, stepError = all[n]/steps, shortNoise/steps
			if n >= len(short) {
				surprise += roughLog2(step / (2 * slack))
			}
		}
	}
	if surprise < 3*leastSurprise { // Euclid's algorithm has tried many steps.
		return 0
	}
	return step
}

// packingRungs is how many values 16 bits have.
const packingRungs = 1 << 16

// packingStep is commonStep for values that were packed into 16 bits or fewer. The shortest gap then has so few
// steps that each count can be tried, which needs fewer values, and bears more noise.
func packingStep(values []float64, noise float64) float64 {
	gaps := gapsBetween(values, noise)
	if len(gaps) < 2 {
		return 0
	}
	leastStep := max(0.99*(values[len(values)-1]-values[0])/packingRungs, 4*noise)
	for count := 1.0; gaps[0]/count >= leastStep; count++ {
		step, stepError, surprise := gaps[0]/count, noise/count, 0.0
		for n := 1; n < len(gaps) && surprise >= 0; n++ {
			steps := math.RoundToEven(gaps[n] / step)
			switch slack := noise + float64(steps*stepError); {
			case math.Abs(gaps[n]-float64(steps*step)) > slack || slack > step/2:
				surprise = -1
			case gaps[n]-gaps[n-1] > 2*noise: // A linear profile has equal gaps too.
				surprise += max(0, roughLog2(step/(2*slack)))
				step, stepError = gaps[n]/steps, noise/steps
			}
		}
		if surprise >= leastSurprise+roughLog2(count) {
			return step
		}
	}
	return 0
}

// evenStepsInFloat32 looks for values of 16 bits or fewer that were unpacked to float32. Its rounding blurs
// their ladder, by at least some amount. But many neighbours are then about one step apart, and none are closer.
func evenStepsInFloat32(all []float64, shift, leastBlur float64) ladder {
	for most := 2 * mostExamined; ; most *= 4 {
		values := distinctValues(all, most)
		if len(values) < 2 {
			return ladder{}
		}
		first, last := values[0], values[len(values)-1]
		blur := max(leastBlur, bitSpacing(max(math.Abs(first-shift), math.Abs(last-shift)), float32Bits))
		least := last - first
		for n := 1; n < len(values); n++ {
			least = min(least, values[n]-values[n-1])
		}
		if least < 2*blur || least < (last-first)/packingRungs-2*blur {
			return ladder{}
		}
		var count, total float64
		for n := 1; n < len(values); n++ {
			if gap := values[n] - values[n-1]; gap <= least+2*blur {
				count++
				total += gap
			}
		}
		// Were there no ladder, about so many gaps would be smaller than the least.
		expected := count * (least - blur) / (3 * blur)
		if count >= 5 && count+5 < float64(len(values)) && expected >= leastSurprise {
			return ladder{Precision{Single: true, Step: total / count}, roughLog2(total / count)}
		}
		if most >= len(all) {
			return sparseStepsInFloat32(values, blur)
		}
	}
}

// sparseStepsInFloat32 is for values that are too few to have neighbours one step apart.
func sparseStepsInFloat32(values []float64, blur float64) ladder {
	for _, noise := range []float64{1.5 * blur, 6 * blur, 48 * blur} {
		for orders := 1; orders <= 3; orders++ {
			if step := commonStep(values, noise, orders); step > 0 {
				return ladder{Precision{Single: true, Step: step}, roughLog2(step)}
			}
		}
		if step := packingStep(values, noise); step > 0 {
			return ladder{Precision{Single: true, Step: step}, roughLog2(step)}
		}
	}
	return ladder{}
}
