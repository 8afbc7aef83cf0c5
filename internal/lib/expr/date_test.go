package expr

import (
	"strings"
	"testing"
	"time"
)

var scanNames = []string{"item", "now", "today", "business_date", "vars"}

// onDay gives a scan's variables at 09:30 on 8 March 2036. In New York the clocks go forward the next night.
func onDay(t *testing.T, zoneName string) Vars {
	t.Helper()
	var zone *time.Location
	clock := time.UTC
	if zoneName != "" {
		var err error
		if zone, err = time.LoadLocation(zoneName); err != nil {
			t.Fatal(err)
		}
		clock = zone
	}
	now := time.Date(2036, 3, 8, 9, 30, 0, 0, clock)
	due, _ := ParseDate("2036-03-08", nil)
	later, _ := ParseDate("2036-03-11", zone)
	return Vars{
		"now": now, "today": DateOf(now, zone), "business_date": "2036-03-08", "vars": map[string]any{"since": now.Add(-day)},
		"item": map[string]any{
			"due": due, "later": later, "none": nil, "text": "2036-03-11", "wall": "2036-03-08 23:30:00", "name": "Lin",
			"paid_at": now.Add(14 * time.Hour).UTC(), "off": 0, "on": 1, "two": 2, "yes": true,
		},
	}
}

func valueOn(source string, vars Vars) (string, error) {
	e, err := Compile(source, scanNames)
	if err != nil {
		return "", err
	}
	text, err := e.json(vars, false)
	return string(text), err
}

func TestADateIsADay(t *testing.T) {
	for source, want := range map[string]string{
		`item.due`:                                                     `"2036-03-08"`,
		`[item.due, {a: item.later}]`:                                  `["2036-03-08",{"a":"2036-03-11"}]`,
		`string(item.due) + " " + item.later`:                          `"2036-03-08 2036-03-11"`,
		`toJSON(item.due)`:                                             `"\"2036-03-08\""`,
		`urlEncode(item.due)`:                                          `"2036-03-08"`,
		`item.due == business_date`:                                    `true`,
		`business_date != item.due`:                                    `false`,
		`item.due == today`:                                            `true`,
		`item.none == today`:                                           `false`,
		`item.due != nil`:                                              `true`,
		`item.due in ["2036-03-07", business_date]`:                    `true`,
		`business_date not in [item.due]`:                              `false`,
		`item.due in {"2036-03-08": 1}`:                                `true`,
		`item.due < today`:                                             `false`,
		`item.due < "2036-03-09"`:                                      `true`,
		`item.later <= today + duration("3d")`:                         `true`,
		`item.later <= today + duration("2d")`:                         `false`,
		`item.later == duration("3d") + today`:                         `true`,
		`item.later - duration("7d")`:                                  `"2036-03-04"`,
		`item.later - today`:                                           `"3d"`,
		`today.AddDate(0, 1, 0)`:                                       `"2036-04-08"`,
		`item.text == today + duration("3d")`:                          `true`,
		`item.text - business_date`:                                    `"3d"`,
		`item.text - duration("1d")`:                                   `"2036-03-10"`,
		`item.text > now`:                                              `true`,
		`date(item.text)`:                                              `"2036-03-11"`,
		`date(item.text) > now`:                                        `true`,
		`date(item.due, "Asia/Shanghai")`:                              `"2036-03-07T16:00:00.000Z"`,
		`sort([item.later, item.due])`:                                 `["2036-03-08","2036-03-11"]`,
		`sort([1, 3, 2], "desc")`:                                      `[3,2,1]`,
		`sortBy([item.due, item.later], #, "desc")[0]`:                 `"2036-03-11"`,
		`item.wall == today`:                                           `true`,
		`item.paid_at == today`:                                        `true`,
		`item.paid_at <= item.due`:                                     `true`,
		`item.paid_at > business_date`:                                 `false`,
		`now == today`:                                                 `true`,
		`item.due < now`:                                               `true`,
		`item.later < now + duration("3d")`:                            `true`,
		`today - duration("1d") < vars.since`:                          `true`,
		`now - item.due`:                                               `"9h30m"`,
		`today + duration("570m") == now`:                              `true`,
		`item.due?.Format("2006-01-02") == business_date`:              `true`,
		`item.none?.Format("2006-01-02") == business_date`:             `false`,
		`item.later.Weekday().String()`:                                `"Tuesday"`,
		`now.Before(item.later) && now.Sub(item.due) > duration("9h")`: `true`,
	} {
		for _, zone := range []string{"Asia/Shanghai", "America/New_York"} {
			if got, err := valueOn(source, onDay(t, zone)); got != want || err != nil {
				t.Errorf("in %s, %s = %s, %v; want %s", zone, source, got, err, want)
			}
		}
	}
}

func TestADateNeedsAZoneOnlyBesideATime(t *testing.T) {
	vars := onDay(t, "")
	if got, err := valueOn(`item.later - duration("3d") == item.due`, vars); got != "true" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for _, source := range []string{
		`item.due < now`, `now - item.due`, `item.paid_at == item.due`, `item.text > now`, `item.due + duration("9h")`,
	} {
		if _, err := valueOn(source, vars); err == nil || !strings.Contains(err.Error(), "give the scan a zone") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestAMistakeInsideAComparisonIsRefused(t *testing.T) {
	for _, source := range []string{`itme.due < today`, `upper() == item.name`, `item.two > len(1)`} {
		if _, err := Compile(source, scanNames); err == nil {
			t.Errorf("%s was compiled", source)
		}
	}
}

func TestADayThatHasNoMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Sao_Paulo")
	if err != nil {
		t.Fatal(err)
	}
	before, _ := ParseDate("2018-11-03", zone)
	if got := before.AddDate(0, 0, 1).String(); got != "2018-11-04" {
		t.Errorf("got %s", got)
	}
}

func TestANumberIsAFlag(t *testing.T) {
	for source, want := range map[string]bool{
		`item.two == 2`: true, `item.two == 1`: false, `item.two in [1, 2]`: true, `item.two > 1`: true,
		`item.on == true`: true, `item.two == true`: true, `item.off == true`: false, `false == item.off`: true, `item.on != false`: true,
		`item.on == item.yes`: true, `item.on in [true]`: true, `item.none == false`: false,
		`item.on`: true, `item.off`: false, `!item.off`: true, `not item.on`: false, `item.none ?? item.on`: true,
		`item.on && item.two`: true, `item.off || item.off`: false, `item.off ? false : true`: true, `any([item.off, item.on], #)`: true,
	} {
		condition, err := Compile(source, scanNames)
		if err != nil {
			t.Fatal(source, err)
		}
		if got, err := condition.Holds(onDay(t, "")); got != want || err != nil {
			t.Errorf("%s = %v, %v", source, got, err)
		}
	}
}

func TestATimeLessANumberNamesTheRemedy(t *testing.T) {
	vars := onDay(t, "UTC")
	for _, source := range []string{`now - item.two`, `item.two - now`, `item.two + item.paid_at`, `today + 3`, `now - 1.5`} {
		_, err := valueOn(source, vars)
		if err == nil || !strings.Contains(err.Error(), "now.Unix() - item.column") || !strings.Contains(err.Error(), "duration(") {
			t.Errorf("%s: %v", source, err)
		}
	}
	if got, err := valueOn(`now.Unix() - item.two > 1800`, vars); got != "true" {
		t.Errorf("the remedy gives %s, %v", got, err)
	}
}
