package mitgcm

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// shortLog has the layout of a standard output.
const shortLog = `(PID.TID 0000.0001) // Parameter file "data"
(PID.TID 0000.0001) ># a comment
(PID.TID 0000.0001) > &PARM01
(PID.TID 0000.0001) > rhoConst=1029., select_rStar=2,
(PID.TID 0000.0001) > &
(PID.TID 0000.0001) > &PARM03
(PID.TID 0000.0001) > &
(PID.TID 0000.0001) // Parameter file "data.diagnostics"
(PID.TID 0000.0001) > &DIAGNOSTICS_LIST
(PID.TID 0000.0001) > fileName(2)='out/top', frequency(2)=60., levels(1:2,2)=3.,4.,
(PID.TID 0000.0001) > &
(PID.TID 0000.0001) HeatCapacity_Cp =  /* a remark */
(PID.TID 0000.0001)                 3.990000000000000E+03
(PID.TID 0000.0001) dTtracerLev = /* a remark */
(PID.TID 0000.0001)     8 @  1.800000000000000E+03,  /* K = 1: 8 */
(PID.TID 0000.0001) staggerTimeStep = /* a remark */
(PID.TID 0000.0001)                   T
(PID.TID 0000.0001) ` + endOfSetup + "\n"

func parametersOf(t *testing.T, log string) (*parameters, error) {
	dir := t.TempDir()
	testfiles.Write(t, filepath.Join(dir, "STDOUT.0000"), log)
	testfiles.Write(t, filepath.Join(dir, "data"), "# edited\n &PARM01\n rhoConst=1111.,\n &\n &PARM03\n &\n")
	return readParameters(dir)
}

func TestAWholeLogIsBelievedBeforeTheFiles(t *testing.T) {
	for log, want := range map[string]string{
		shortLog: "1029 3990 1800 true map[top:{60 3}] <nil>",
		strings.TrimSuffix(shortLog, endOfSetup+"\n"): "1111 0 0 false map[] <nil>",
	} {
		p, err := parametersOf(t, log)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(p.number("rhoConst", 0), p.number("HeatCapacity_Cp", 0), p.number("dTtracerLev", 0),
			p.isOn("staggerTimeStep", false), p.streamRequests(), p.err)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzAnyLogGivesWordsAsValues(f *testing.F) {
	f.Add(shortLog)
	f.Fuzz(func(t *testing.T, log string) {
		stated, copies, _ := parseLog(strings.NewReader(log))
		for name, value := range stated {
			if len(strings.Fields(value)) > 1 {
				t.Errorf("%s is %q", name, value)
			}
		}
		data, _ := namelist.Parse("data", inStandardSyntax([]byte(copies["data"])))
		files := map[string]*namelist.Namelist{"data": data}
		learnProcesses(assemble.NewSetup(), &parameters{stated: stated, files: files})
	})
}
