package nemo

import (
	"io"
	"os"
	"path/filepath"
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

// logIn returns the path of a directory's log, or "" if it has none.
func logIn(dir string) string {
	path := filepath.Join(dir, logName)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

func readLog(in *assemble.Input, dir string) {
	path := logIn(dir)
	if path == "" {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		in.Warn("%v", err)
		return
	}
	defer func() { _ = file.Close() }()                   // It is only read from.
	text, _ := io.ReadAll(io.LimitReader(file, logBytes)) // Whatever could be read is still of use.
	in.Run.Files = append(in.Run.Files, path)
	logText(text).teach(in.Setup, dir)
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

// teach adds what the log of a directory says to a setup.
func (log logText) teach(s *assemble.Setup, dir string) {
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
	if log.says("Runge Kutta 3rd order") {
		s.Scheme.Learn(ocean.RK3, logName)
	} else if log.says("Leap-Frog") || log.says("Asselin") {
		s.Scheme.Learn(ocean.Leapfrog, logName)
	}
	if linear := log.says("linear free surface: the vertical mesh"); linear || log.says("Variable volume activated") {
		s.Linear.Learn(linear, logName)
	}
	if first, err := strconv.Atoi(log.valueAfter(" nn_it000 ")); err == nil && log.says("hsb at initial state") {
		job := s.Jobs[dir]
		if job.FirstStep != first { // The namelist is already that of another job.
			job = assemble.Job{FirstStep: first, Restarted: first > 1}
		}
		job.NewBudget = true
		s.Jobs[dir] = job
	}
}
