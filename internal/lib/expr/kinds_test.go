package expr

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func conditionVars(variable string) Vars {
	fields, _ := FromJSON([]byte(`{"text": "1", "word": "open", "n": 1, "half": 0.5, "list": [1],
		"object": {"a": 1}, "none": null, "yes": true,
		"huge": 123456789012345678901234567890, "huger": 123456789012345678901234567891,
		"long": 0.50000000000000000000, "odd": 9007199254740993,
		"vast": 1e999999999}`)).(map[string]any)
	at := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	fields["at"], fields["day"] = at, DateOf(at, time.UTC)
	return Vars{variable: fields}
}

func expectConditions(t *testing.T, variable string, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		e, err := Compile(source, []string{variable})
		if err != nil {
			t.Fatal(err)
		}
		holds, err := e.Holds(conditionVars(variable))
		got := fmt.Sprint(holds)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}

func TestARuleRefusesValuesThatCanNeverBeEqual(t *testing.T) {
	expectConditions(t, "item", map[string]string{
		`item.text == 1`:                    `the text "1" and the number 1 can never be equal; add or remove the quotes`,
		`item.word != 1`:                    `the text "open" and the number 1 can never`,
		`item.n == item.list`:               "the number 1 and the list [1] can never be equal; to look for a value in a list",
		`item.object != ""`:                 "the object",
		`item.yes == "true"`:                "the boolean true and the text",
		`item.at != "soon"`:                 `the time "2027-03-01T09:00:00.000Z" and the text "soon" can never`,
		`item.day != ""`:                    `the date "2027-03-01" and the text "" can never`,
		`item.at - item.at == 0`:            "the duration",
		`item.n in ["1", "2"]`:              "the number 1 and the text",
		`item.word not in [1, 2]`:           "the text",
		`item.n in [2, "1"]`:                "the number 1 and the text",
		`item.n in [2, "3"]`:                "the number 1 and the text",
		`item.n == 2 || item.n == "1"`:      "the number 1 and the text",
		`any(item.list, # == "1")`:          "the number 1 and the text",
		`item.text > 0`:                     `the text "1" and the number 0 cannot be compared with >`,
		`item.at.Weekday() == "Monday"`:     "the number 1 and the text",
		`item.none == 1`:                    "false",
		`item.list != nil`:                  "true",
		`item.n in [nil, 2]`:                "false",
		`item.none in [1, "a"]`:             "false",
		`item.n in []`:                      "false",
		`item.n in ["1", 1]`:                "true",
		`item.n in ["2", 2]`:                "false",
		`item.n == "1" || item.n == 1`:      "true",
		`item.n != "-2" && item.n != -2`:    "true",
		`item.at == "2027-03-01T09:00:00Z"`: "true",
		`item.at < "2027-03-01T10:00:00Z"`:  "true",
	})
}

func TestNumbersCompareByValue(t *testing.T) {
	expectConditions(t, "item", map[string]string{
		`item.n == 1.0`:                  "true",
		`item.long == item.half`:         "true",
		`item.long in [0.5]`:             "true",
		`item.huge == item.huger`:        "false",
		`item.huge < item.huger`:         "true",
		`item.huge > 1000`:               "true",
		`item.vast > item.huge`:          "true",
		`item.odd == 9007199254740992.0`: "false",
		`item.at.Weekday() == 1`:         "true",
		`item.at.Month() in 1..3`:        "true",
		`item.at.Unix() == 1803891600`:   "true",
	})
}

func TestAReplyMayVaryInType(t *testing.T) {
	expectConditions(t, "reply", map[string]string{
		`reply == "success" || reply.n == 1`:   "true",
		`reply.object != false`:                "true",
		`reply.n != "error"`:                   "true",
		`reply.text == 1 || reply.text == "1"`: "true",
		`reply.text in [1, "1"]`:               "true",
		`reply.text == 1`:                      `the text "1" and the number 1 can never`,
		`reply.text != 1`:                      `the text "1" and the number 1 can never`,
		`reply.n not in ["1", "2"]`:            `the number 1 and the text "1" can never`,
	})
}

func TestAnUnknownVariableIsRefusedWhereverItStands(t *testing.T) {
	for _, source := range []string{`itme.n == 1`, `date(itme.at) < item.at`, `urlEncode(itme)`, `item.n == 1 && !itme.yes`} {
		if _, err := Compile(source, []string{"item"}); err == nil || !strings.Contains(err.Error(), "unknown name itme") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
