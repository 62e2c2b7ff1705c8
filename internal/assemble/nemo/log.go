package nemo

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

const (
	logName = "ocean.output"
	// logBytes is how much of the log is read. NEMO describes its setup first.
	logBytes = 4 << 20
)

// readLog returns the log of the input's grid in a directory, or "" if there is none.
func readLog(in *assemble.Input, dir string) logText {
	path := firstFile(dir, in.Nest, logName)
	text, err := readStart(path, logBytes)
	if err != nil {
		in.Warn("%v", err)
	} else if text != "" {
		in.Run.Files = append(in.Run.Files, path)
	}
	return logText(text)
}

// readStart returns up to some bytes of a file. It returns "" unless the path is that of a regular file.
func readStart(path string, bytes int64) (string, error) {
	if info, _ := os.Stat(path); info == nil || !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()                // It is only read from.
	text, _ := io.ReadAll(io.LimitReader(file, bytes)) // Whatever could be read is still of use.
	return string(text), nil
}

// A logText is the start of an ocean.output.
type logText string

func (log logText) says(phrase string) bool { return strings.Contains(string(log), phrase) }

// valueAfter returns the word that follows the "=" on the first line with a phrase, or "".
func (log logText) valueAfter(phrase string) string {
	_, rest, _ := strings.Cut(string(log), phrase)
	line, _, _ := strings.Cut(rest, "\n")
	_, value, _ := strings.Cut(line, "=")
	if words := strings.Fields(value); len(words) > 0 {
		return words[0]
	}
	return ""
}

// switchValue returns the value of a logical or an integer that the log prints.
func (log logText) switchValue(k namelistKey) (value int, found bool) {
	switch k {
	case namelistKey{"nambdy", "ln_bdy"}: // No version prints it as a value if it is on.
		if log.says("Number of open boundary sets") {
			return 1, true
		}
	case namelistKey{"namsbc", "ln_isf"}: // From NEMO 4.2, that name is the key of another group.
		if !log.versions().within(upTo40) {
			return 0, false
		}
	}
	switch word := log.valueAfter(" " + k.key + " "); word {
	case "T":
		return 1, true
	case "F":
		return 0, true
	default:
		value, err := strconv.Atoi(word)
		return value, err == nil
	}
}

// timeStep returns the one that the model used [s], or 0.
func (log logText) timeStep() float64 {
	for _, key := range timeStepKeys {
		if dt, err := strconv.ParseFloat(log.valueAfter(" "+key+" "), 64); err == nil && isTimeStep(dt) {
			return dt
		}
	}
	return 0
}

// addToSetup adds what the log of a directory says to a setup.
func (log logText) addToSetup(s *assemble.Setup, dir string) {
	learnConstant := func(constant *assemble.Fact[float64], phrase string) {
		if x, err := strconv.ParseFloat(log.valueAfter(phrase), 64); err == nil && x > 0 && x < 1e6 {
			constant.Learn(x, logName)
		}
	}
	learnConstant(&s.Rho0, "volumic mass of reference")
	learnConstant(&s.Cp, "ocean specific heat")
	if leapy, err := strconv.Atoi(log.valueAfter(" nn_leapy ")); err == nil {
		learnCalendar(s, leapy)
	}
	if log.says("trc_init") {
		s.Active[passiveTracers] = logName
	}
	if log.says("Runge Kutta 3rd order") {
		s.Scheme.Learn(ocean.RK3, logName)
	} else if log.says("Leap-Frog") || log.says("Asselin") {
		s.Scheme.Learn(ocean.Leapfrog, logName)
	}
	switch {
	case log.says("linear free surface: the vertical mesh"): // In NEMO 4.2, key_linssh overrules the namelist.
		if !s.Linear.Value {
			s.Linear = assemble.Fact[bool]{Value: true, Source: logName}
		}
	case log.says("Variable volume activated"):
		s.Linear.Learn(false, logName)
	}
	beginsBudget := log.says("hsb at initial state") || log.says("The budget begins with this job")
	if first, err := strconv.Atoi(log.valueAfter(" nn_it000 ")); err == nil && beginsBudget {
		job := s.Jobs[dir]
		if job.FirstStep != first { // The namelist is already that of another job.
			job = assemble.Job{FirstStep: first, Restarted: first > 1}
		}
		job.NewBudget = true
		s.Jobs[dir] = job
	}
}
