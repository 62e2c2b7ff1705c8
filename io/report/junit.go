package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	Suite   junitSuite
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
	Warnings string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each quantity. One that is undecided is skipped. What was
// not checked is the output of the suite.
func JUnit(w io.Writer, c *audit.Check) error {
	suite := junitSuite{Name: "hsbdiag check", Tests: len(c.Quantities), Warnings: strings.Join(c.Warnings, "\n")}
	var notChecked textPage
	notChecked.list("not checked:", c.NotChecked)
	suite.Output = notChecked.String()
	for _, q := range c.Quantities {
		test := newJUnitCase(q)
		if test.Failure != nil {
			suite.Failures++
		}
		if test.Skipped != nil {
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(junitFile{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func newJUnitCase(q audit.QuantityCheck) junitCase {
	var details textPage
	details.quantityCheck(q)
	details.list("likely causes:", q.Causes)
	details.gaps(whyUndecided, q.Missing)

	test := junitCase{Name: q.Quantity, Class: "conservation"}
	switch q.Verdict {
	case hsb.Fail:
		message := q.Quantity + " is not conserved"
		if f := q.FirstFailure; f != nil {
			message += fmt.Sprintf(": %s %s in %s", shortNumber(f.Residual, 3), q.Units, describeInterval(f.Interval))
		}
		test.Failure = &junitOutcome{Message: message, Text: details.String()}
	case hsb.Undecided:
		message := "undecided"
		if len(q.Missing) > 0 {
			message += ": " + q.Missing[0].Why
		}
		test.Skipped = &junitOutcome{Message: message, Text: details.String()}
	case hsb.Pass:
		test.Output = details.String()
	}
	return test
}
