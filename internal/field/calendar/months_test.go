package calendar

import (
	"testing"
	"time"
)

func TestMonthsAreAddedAsInGosOwnCalendar(t *testing.T) {
	for _, day := range []int{1, 15, 28} {
		start, _ := Proleptic.Time(Date{Year: 1899, Month: 11, Day: day, Hour: 6})
		for months := -30; months <= 30; months++ {
			want := time.Date(1899, time.Month(11+months), day, 6, 0, 0, 0, time.UTC).Format("2006-01-02T15:04:05")
			if got := Proleptic.Date(Proleptic.AddMonths(start, months)).String(); got != want {
				t.Errorf("%d months from day %d: got %s, want %s", months, day, got, want)
			}
		}
	}
}

func TestADayThatAMonthLacksBecomesItsLast(t *testing.T) {
	for c, want := range map[Calendar]int{Standard: 29, NoLeap: 28, Day360: 30} {
		start, _ := c.Time(Date{Year: 2000, Month: 1, Day: 30})
		if got := c.Date(c.AddMonths(start, 1)); got != (Date{Year: 2000, Month: 2, Day: want}) {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestOnlyWholeMonthsAndYearsAreMonths(t *testing.T) {
	for text, want := range map[string]int{"1 month": 1, "3mo": 3, "10y": 120, "5 d": 0, "1.5 mo": 0, "": 0} {
		if got, ok := ParseMonths(text); got != want || ok != (want > 0) {
			t.Errorf("%q: got %d and %v, want %d", text, got, ok, want)
		}
	}
}
