package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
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

// JUnit writes a test case for each quantity. One that is undecided is skipped.
func JUnit(w io.Writer, c *audit.Check) error {
	suite := junitSuite{Name: "hsbdiag check", Tests: len(c.Quantities), Warnings: strings.Join(c.Warnings, "\n")}
	for _, q := range c.Quantities {
		var p page
		p.quantity(q)
		p.list("likely causes:", q.Causes)
		p.gaps("to decide:", q.Missing)
		test := junitCase{Name: q.Quantity, Class: "conservation"}
		switch q.Verdict {
		case hsb.Fail:
			f := q.FirstFailure
			suite.Failures++
			test.Failure = &junitOutcome{fmt.Sprintf("%s is not conserved: %s %s in %s", q.Quantity, short(f.Residual, 3), q.Units, when(f.Interval)), p.String()}
		case hsb.Undecided:
			suite.Skipped++
			test.Skipped = &junitOutcome{"undecided: " + q.Missing[0].Why, p.String()}
		case hsb.Pass:
			test.Output = p.String()
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
