package result

import (
	"bytes"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

func TestEmptyListsAreNotNull(t *testing.T) {
	var text strings.Builder
	must(t, WriteJSON(&text, &audit.Result{}))
	for _, part := range []string{`"schema": 1`, `"records": []`, `"warnings": []`, `"files": []`} {
		if !strings.Contains(text.String(), part) {
			t.Errorf("no %s in %s", part, text.String())
		}
	}
}

func TestAVerdictIsWrittenWithTheSchemaToo(t *testing.T) {
	var text bytes.Buffer
	must(t, WriteJSON(&text, &audit.Check{Verdict: hsb.Fail}))
	if !strings.HasPrefix(text.String(), "{\n  \"schema\": 1,\n  \"verdict\": \"fail\",") {
		t.Errorf("got %s", text.String())
	}
}
