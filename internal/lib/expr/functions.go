package expr

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	lang "github.com/expr-lang/expr"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// functions are where Duly departs from the language's built-in ones.
func functions() []lang.Option {
	options := []lang.Option{
		lang.DisableBuiltin("now"), lang.DisableBuiltin("timezone"),
		lang.DisableBuiltin("uniq"), // quadratic, in one step that nothing can stop
	}
	override := func(name string, fn func(...any) (any, error), signatures ...any) {
		options = append(options, lang.DisableBuiltin(name), lang.Function(name, fn, signatures...))
	}
	override("duration", duration, new(func(string) time.Duration))
	override("date", date, new(func(string) any), new(func(string, string) time.Time))
	override("fromJSON", fromJSON, new(func(string) any))
	override("urlEncode", urlEncode, new(func(any) string))
	override("withQuery", withQuery, new(func(any, string, any) any))
	// These three multiply their arguments' sizes, so they must refuse before they allocate.
	override("repeat", repeat, new(func(string, int) string))
	override("replace", replace, new(func(string, string, string) string), new(func(string, string, string, int) string))
	override("join", join, new(func(any) string), new(func(any, string) string))
	return options
}

// duration reads what the rest of Duly does; the language's own refuses "7d".
func duration(args ...any) (any, error) { return timeparse.Duration(fmt.Sprint(args[0])) }

// date insists on an offset or a zone for a time; the language's own assumes UTC. A date alone is a day.
func date(args ...any) (any, error) {
	if alone, isDate := AsDate(args[0]); isDate && len(args) == 1 {
		return alone, nil
	}
	var zone *time.Location
	if len(args) > 1 {
		var err error
		zone, err = timeparse.Zone(fmt.Sprint(args[1]))
		if err != nil {
			return nil, err
		}
	}
	return Time(fmt.Sprint(args[0]), zone)
}

// fromJSON keeps the digits of long numbers; the language's own rounds them.
func fromJSON(args ...any) (any, error) {
	data := []byte(args[0].(string))
	if !jsontext.Value(data).IsValid(lenient) {
		return nil, i18n.Errorf("fromJSON was given text that is not JSON")
	}
	return ReadJSON(data)
}

func repeat(args ...any) (any, error) {
	text := args[0].(string)
	times := args[1].(int)
	if tooMany(times, text) {
		return nil, errMemory
	}
	return strings.Repeat(text, max(0, times)), nil
}

func replace(args ...any) (any, error) {
	text := args[0].(string)
	old := args[1].(string)
	with := args[2].(string)
	times := strings.Count(text, old)
	if len(args) > 3 && args[3].(int) >= 0 {
		times = min(times, args[3].(int))
	}
	if tooMany(times, with) {
		return nil, errMemory
	}
	return strings.Replace(text, old, with, times), nil
}

func join(args ...any) (any, error) {
	list := reflect.ValueOf(args[0])
	separator := ""
	if len(args) > 1 {
		separator = args[1].(string)
	}
	if list.Kind() != reflect.Slice {
		return nil, i18n.Errorf("join takes a list")
	}
	if tooMany(list.Len(), separator) {
		return nil, errMemory
	}
	texts := make([]string, list.Len())
	for i := range texts {
		texts[i] = fmt.Sprint(list.Index(i))
	}
	return strings.Join(texts, separator), nil
}

func tooMany(times int, text string) bool { return text != "" && times > maxMadeBytes/len(text) }
