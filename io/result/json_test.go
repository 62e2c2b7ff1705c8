package result

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/output"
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

func TestObjectWithNoKeysIsStillJSON(t *testing.T) {
	var text, compact bytes.Buffer
	must(t, output.WriteObject(&text, struct{}{}))
	if must(t, json.Compact(&compact, text.Bytes())); compact.String() != `{"schema":1}` {
		t.Errorf("got %s", text.String())
	}
}

func TestAVerdictIsWrittenWithTheSchemaToo(t *testing.T) {
	var text bytes.Buffer
	must(t, WriteJSON(&text, &audit.Check{Verdict: hsb.Fail}))
	if !strings.HasPrefix(text.String(), "{\n  \"schema\": 1,\n  \"verdict\": \"fail\",") {
		t.Errorf("got %s", text.String())
	}
}
