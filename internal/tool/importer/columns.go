package importer

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

// Columns says how a file's columns were taken. It has only those that hold something.
type Columns struct {
	sheet.Source
	// Read gives the header of each field.
	Read map[string]string `json:"read"`
	// Kept went into the payload, or the data.
	Kept []string `json:"kept,omitempty"`
	// Ignored are row numbers, and those of an export that only Duly sets.
	Ignored []string `json:"ignored,omitempty"`
}

// mostNoted bounds the lists, since each line of JSON Lines may bring new names.
const mostNoted = 100

func (c *Columns) noteRead(shape sheet.Shape, row sheet.Row) {
	if c == nil {
		return
	} else if c.Read == nil {
		c.Read = map[string]string{}
	}
	row.NoteHeaders(shape, c.Read)
}

// noteField notes one of the file's own columns that gave rows their ids, or people their addresses.
func (c *Columns) noteField(name, header string) {
	if c == nil {
		return
	} else if c.Read == nil {
		c.Read = map[string]string{}
	}
	c.Read[name] = strings.Clone(header)
}

func (c *Columns) noteOther(header string, kept bool) {
	if c == nil {
		return
	}
	list := &c.Ignored
	if kept {
		list = &c.Kept
	}
	if len(*list) < mostNoted && !slices.Contains(*list, header) {
		*list = append(*list, strings.Clone(header))
	}
}

// headers splits a list of them at its commas.
func headers(list string) []string { return strings.Split(list, ",") }

// English only: these are the headers of users' files.
var (
	zoneColumn = sheet.Column{Name: "zone", Kind: sheet.Zone, Aliases: headers("time zone,tz,时区,時區")}
	dueHeaders = "due,due date,due time,due on,due by,deadline,到期,到期时间,到期日,到期日期,截止时间,截止日期,截止日,到期時間,截止時間,"
	// dateHeaders could also say when something else happened.
	dateHeaders = headers("date,time,datetime,timestamp,when,日期,时间,時間")
	// clockHeaders can hold the time of day of a date.
	clockHeaders = headers("time,time of day,due time,send time,时间,时刻,到期时间,截止时间,执行时间,发送时间,提醒时间,時間,時刻,到期時間,截止時間")
)
