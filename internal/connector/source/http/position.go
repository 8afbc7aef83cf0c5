package http

import (
	"cmp"
	"hash/crc64"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// position is what a cursor holds: where a pass is, and what it has learned.
type position struct {
	// Path has the query too, and no host: a stored cursor cannot redirect credentials.
	Path    string    `json:"path"`
	Started time.Time `json:"started"`
	Seen    progress  `json:"seen,omitzero"`

	// Pages counts those read. Landmark is the hash of an earlier one's path, and Body that of the last reply.
	Pages    int    `json:"pages"`
	Landmark uint64 `json:"landmark"`
	Body     uint64 `json:"body"`
}

// resume reads what the last pass left, and where this one is.
func resume(ask source.Pass, cursor string) (last progress, at position, err error) {
	at.Started = time.Now().UTC()
	if now, given := ask.Vars["now"].(time.Time); given && now.Before(at.Started) {
		at.Started = now.UTC()
	}
	last, err = loadProgress(ask.Since)
	if err != nil {
		return last, at, err
	}
	if cursor != "" {
		return last, at, load(cursor, &at)
	}
	at.Seen = last
	if ask.Since == "" {
		earlier, _ := loadProgress(ask.Earlier) // one that cannot be read has no trail to go on with
		at.Seen.Trail = earlier.Trail
	}
	return last, at, nil
}

// loadProgress takes a number that was saved without a trail to have stood for long.
func loadProgress(text string) (saved progress, err error) {
	err = load(text, &saved)
	if saved.Number != nil && saved.Trail == nil {
		saved.Trail = new(source.TrailAt(saved.Number))
	}
	return saved, err
}

func load(text string, state any) error {
	if text != "" && json.Unmarshal([]byte(text), state) != nil {
		return i18n.Errorf("the saved position is not an http source's; make a new scan for a source of another type")
	}
	return nil
}

// save gives the empty string for a state that holds nothing.
func save(state any) (string, error) {
	data, err := wire.Marshal(state)
	if string(data) == "{}" {
		return "", err
	}
	return string(data), err
}

var hashes = crc64.MakeTable(crc64.ECMA)

// advance moves on, unless the pages go round in a circle. Moving the landmark at each power of two finds
// a circle of any length with a cursor of one size.
func (p *position) advance(from, to *url.URL, body []byte, items int, v veil) (err error) {
	hash := func(u *url.URL) uint64 { return crc64.Checksum([]byte(u.RequestURI()), hashes) }
	p.Pages++
	if isPowerOfTwo := p.Pages&(p.Pages-1) == 0; isPowerOfTwo {
		p.Landmark = hash(from)
	}
	if hash(to) == hash(from) || hash(to) == p.Landmark {
		return i18n.Errorf("leads to a page that has been read already; make it give nil on the last page")
	}
	sum := crc64.Checksum(body, hashes)
	if items > 0 && sum == p.Body {
		return i18n.Errorf("led to the same reply again; check the name of the service's paging parameter")
	}
	p.Body = sum
	p.Path, err = v.conceal(to.RequestURI())
	return err
}

// end is what the next pass starts from. What changed while this one ran may be on a page that had been read by then.
func (p *position) end(lookback time.Duration) progress {
	seen := p.Seen
	if seen.Time.After(p.Started) {
		seen.Time = p.Started
	}
	if seen.Number != nil {
		seen.Number = cmp.Or(source.Ahead(seen.Number, p.Started), seen.Number)
		trail := cmp.Or(seen.Trail, new(source.Trail))
		seen.Trail = new(trail.After(seen.Number, p.Started, lookback))
	}
	return seen
}
