package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

// A send's time may be in one column under either kind of header, or in one of each.
var (
	dates  = []string{"date", "sent date", "send date", "date sent", "日期", "发送日期", "执行日期", "發送日期"}
	clocks = []string{
		"time", "time of day", "sent time", "send time", "time sent", "时间", "时刻", "发送时间", "发出时间", "执行时间", "触发时间", "推送时间", "時間", "發送時間",
	}
)

var shape = sheet.Shape{Headerless: true, Columns: []sheet.Column{
	{Name: "id", Kind: sheet.ID, Required: true, Aliases: []string{
		"task id", "task", "key", "job id", "message id", "order id", "order no", "order number", "booking id",
		"编号", "任务编号", "任务ID", "任务号", "订单号", "订单编号", "订单ID", "单号", "流水号", "消息ID", "業務編號", "編號", "訂單號",
	}},
	{Name: "time", Kind: sheet.Time, Required: true, Dates: dates, Clocks: clocks, Aliases: slices.Concat(dates, clocks, []string{
		"at", "sent", "sent at", "delivered at", "timestamp", "datetime", "when",
	})},
	{Name: "zone", Kind: sheet.Zone, Aliases: []string{"time zone", "tz", "时区", "時區"}},
}}

// Sends holds the times at which the old system sent each id.
type Sends map[string][]time.Time

// File is what the old system exported.
type File struct {
	Sends   Sends
	Columns Columns
}

// Columns says how a file's columns were taken.
type Columns struct {
	sheet.Source
	// Read gives the header of each column that holds something.
	Read map[string]string `json:"read"`
}

// Read reads the old system's file. It reports each bad row as it meets it, and fails at the end if there was one.
func Read(ctx context.Context, r io.Reader, options sheet.Options, report func(*sheet.BadRow)) (File, error) {
	table, err := sheet.Open(ctx, r, shape, options)
	if err != nil {
		return File{}, err
	}
	defer table.Close()
	sends, columns := Sends{}, Columns{Source: table.Source(), Read: map[string]string{}}
	rows, badRows := 0, 0
	for row, err := range table.Rows() {
		rows++
		if bad, ok := errors.AsType[*sheet.BadRow](err); ok {
			badRows++
			report(bad)
			continue
		} else if err != nil {
			return File{}, err
		}
		row.NoteHeaders(shape, columns.Read)
		id := strings.Clone(row.Values[0].Text) // or it would keep its whole line in memory
		sends[id] = append(sends[id], row.Values[1].Time)
	}
	if badRows > 0 {
		return File{}, fmt.Errorf("%d of %d rows cannot be read, so nothing was compared", badRows, rows)
	}
	return File{sends, columns}, nil
}
