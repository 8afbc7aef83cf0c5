package userdb

import (
	"errors"
	"testing"
	"time"
	_ "time/tzdata" // for hosts that have no zones

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestEachWayOfWritingATimeIsRead(t *testing.T) {
	column := Column{kind: wall, zone: zoneNamed(t, "Asia/Shanghai")}
	for text, want := range map[string]string{
		"2027-03-01":                    "2027-02-28T16:00:00Z",
		"2027-03-01 12:00":              "2027-03-01T04:00:00Z",
		"2027-03-01T12:00:00":           "2027-03-01T04:00:00Z",
		"2027-03-01 12:00:00.123456":    "2027-03-01T04:00:00.123456Z",
		"2027-03-01T04:00:00Z":          "2027-03-01T04:00:00Z",
		"2027-03-01 04:00:00+00":        "2027-03-01T04:00:00Z",
		"2027-03-01 09:30:00+05:30":     "2027-03-01T04:00:00Z",
		"2027-03-01 12:05:43+08:05:43":  "2027-03-01T04:00:00Z",
		"2027-02-28 23:00:00 -0500 EST": "2027-03-01T04:00:00Z",
	} {
		got, err := column.Time(text)
		if err != nil || got.UTC().Format(time.RFC3339Nano) != want || got.Location() != column.zone {
			t.Errorf("%s is read as %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"soon", "2027-02-30", "2027-03-01 25:00:00", "2027-03-01 04:00:00 CST", "0044-03-15 12:00:00+00 BC"} {
		if _, err := column.Time(text); i18n.Of(err).Code() != "userdb.not_a_time" {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestATimeWithoutAZoneIsNotGuessed(t *testing.T) {
	column := Column{kind: wall}
	if _, err := column.Value("2027-03-01 12:00:00"); !errors.Is(err, ErrNoZone) {
		t.Errorf("got %v", err)
	}
	for _, never := range []string{"", "infinity", "-infinity", "0000-00-00", "0000-00-00 00:00:00", "2027-03-00"} {
		if got, err := column.Value(never); got != nil || err != nil {
			t.Errorf("%q is read as %v, %v", never, got, err)
		}
	}
}

func TestALowerBoundMissesNoLaterRow(t *testing.T) {
	newYork := zoneNamed(t, "America/New_York")
	ordinary := time.Date(2027, 3, 1, 14, 0, 0, 0, time.UTC)
	// This is 01:30, half an hour before the clocks go back from 02:00 to 01:00.
	beforeChange := time.Date(2027, 11, 7, 5, 30, 0, 0, time.UTC)
	for _, c := range []struct {
		from         time.Time
		sample, want string
	}{
		{ordinary, "2027-01-01 00:00:00", "2027-03-01 09:00:00"},
		{ordinary, "2027-01-01T00:00", "2027-03-01T09:00"},
		{ordinary, "2027-01-01", "2027-03-01"},
		{ordinary, "2027-01-01T00:00:00Z", "2027-03-01T14:00:00"},
		{ordinary, "2027-01-01 00:00:00+01:00", "2027-03-01 14:00:00"}, // an hour early, since the writer's zone is unknown
		{beforeChange, "2027-01-01 00:00:00", "2027-11-07 01:00:00"},
	} {
		column := Column{kind: wall, dialect: SQLite, zone: newYork}
		if got := column.From(c.from, c.sample); got != c.want {
			t.Errorf("from %v, beside %s: got %v, want %s", c.from, c.sample, got, c.want)
		}
	}
}
