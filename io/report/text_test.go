package report

import (
	"strings"
	"testing"
)

func TestTableAlignsColumnsAndDropsEmptyOnes(t *testing.T) {
	var p textPage
	p.table(table{
		head:        [][]string{{"name", "unused", "°C"}},
		body:        [][]string{{"Søby\a", "", "1.5"}, {"b", "", "-20.25"}, {"c", "", ""}},
		textColumns: 1,
	})
	const want = "  name       °C\n  Søby?     1.5\n  b      -20.25\n  c\n"
	if p.String() != want {
		t.Errorf("got\n%swant\n%s", p.String(), want)
	}
}

func TestParagraphWrapsAtAHundredColumns(t *testing.T) {
	var p textPage
	tooLong, almostFull := strings.Repeat("x", 120), strings.Repeat("é", 96)
	p.paragraph("- ", "  ", tooLong+" "+almostFull+"\na b")
	if want := "- " + tooLong + "\n  " + almostFull + " a\n  b\n"; p.String() != want {
		t.Errorf("got\n%swant\n%s", p.String(), want)
	}
}
