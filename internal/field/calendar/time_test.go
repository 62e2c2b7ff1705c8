package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestProlepticAgreesWithGo(t *testing.T) {
	zero := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		ms := (random.Int64N(6e16) - 3e16) >> random.IntN(20) // This reaches up to 950,000 years.
		g := time.UnixMilli(zero + ms).UTC()
		want := Date{g.Year(), int(g.Month()), g.Day(), g.Hour(), g.Minute(), g.Second(), g.Nanosecond() / 1e6}
		back, err := Proleptic.Time(want)
		if got := Proleptic.Date(Time(ms)); got != want || back != Time(ms) || err != nil {
			t.Fatalf("%d ms gave %v, and %v gave %d, error %v", ms, got, want, back, err)
		}
	}
}

// nextDay is an independent model of the calendars. It only knows which day follows another.
func nextDay(c Calendar, d Date) Date {
	if c == Standard && d == (Date{Year: 1582, Month: 10, Day: 4}) {
		return Date{Year: 1582, Month: 10, Day: 15}
	}
	days := []int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[d.Month-1]
	julian := c == Julian || c == Standard && d.Year < 1582
	leap := c == AllLeap || c != NoLeap && d.Year%4 == 0 && (julian || d.Year%100 != 0 || d.Year%400 == 0)
	if c == Day360 {
		days = 30
	} else if leap && d.Month == 2 {
		days = 29
	}
	switch {
	case d.Day < days:
		return Date{Year: d.Year, Month: d.Month, Day: d.Day + 1}
	case d.Month < 12:
		return Date{Year: d.Year, Month: d.Month + 1, Day: 1}
	}
	return Date{Year: d.Year + 1, Month: 1, Day: 1}
}

func TestEveryDayFollowsTheOneBefore(t *testing.T) {
	for _, c := range calendars {
		for _, years := range [][2]int{{-105, 105}, {1495, 2005}} {
			d := Date{Year: years[0], Month: 1, Day: 1}
			want, _ := c.Time(d)
			for d.Year < years[1] {
				if got, err := c.Time(d); got != want || err != nil || c.Date(want) != d {
					t.Fatalf("%v: %v is at %d, error %v; want %d, which is %v", c, d, got, err, want, c.Date(want))
				}
				d = nextDay(c, d)
				want += Day
			}
		}
		if got := c.Date(0); got != (Date{Month: 1, Day: 1}) {
			t.Errorf("%v starts at %v", c, got)
		}
	}
}

func TestDatesThatACalendarLacksAreRefused(t *testing.T) {
	for c, dates := range map[Calendar][]Date{
		Standard:  {{Year: 1582, Month: 10, Day: 5}, {Year: 1582, Month: 10, Day: 14}, {Year: 1700, Month: 2, Day: 29}},
		Proleptic: {{Year: 1500, Month: 2, Day: 29}, {Year: math.MaxInt, Month: 1, Day: 1}, {}},
		Julian:    {{Month: 13, Day: 1}, {Month: 1, Day: 1, Hour: 24}, {Month: 1, Day: 1, Second: -1}},
		NoLeap:    {{Year: 2000, Month: 2, Day: 29}},
		AllLeap:   {{Year: 2000, Month: 2, Day: 30}},
		Day360:    {{Year: 2000, Month: 1, Day: 31}},
	} {
		for _, d := range dates {
			if got, err := c.Time(d); err == nil {
				t.Errorf("%v took %v for %v", c, d, c.Date(got))
			}
		}
	}
}

func TestDurationsRoundToTheMillisecond(t *testing.T) {
	for s, want := range map[float64]Time{1800: 1800000, 0.0016: 2, -1.0016: -1002, 43199.99999999998: 43200000} {
		if got := Seconds(s); got != want {
			t.Errorf("Seconds(%v) = %d; want %d", s, got, want)
		}
	}
	if got := (Day + Second/4).Seconds(); got != 86400.25 {
		t.Errorf("a day and a quarter of a second is %v s", got)
	}
}
