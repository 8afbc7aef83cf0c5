package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/sheet"
)

var shape = sheet.Shape{Headerless: true, Columns: []sheet.Column{
	{Name: "id", Kind: sheet.ID, Required: true, Aliases: []string{
		"task id", "task", "key", "job id", "message id", "order id", "order no", "order number", "booking id",
		"编号", "任务编号", "任务ID", "任务号", "订单号", "订单编号", "订单ID", "单号", "流水号", "消息ID", "業務編號", "編號", "訂單號",
	}},
	{Name: "time", Kind: sheet.Time, Required: true, Aliases: []string{
		"at", "sent", "sent at", "sent time", "send time", "time sent", "delivered at", "timestamp", "date", "datetime", "when",
		"时间", "发送时间", "发出时间", "执行时间", "触发时间", "推送时间", "日期", "发送日期", "時間", "發送時間",
	}},
	{Name: "zone", Kind: sheet.Zone, Aliases: []string{"time zone", "tz", "时区", "時區"}},
}}

// Sends holds the times at which the old system sent each id.
type Sends map[string][]time.Time

// Read reads the old system's file. It reports each bad row as it meets it, and fails at the end if there was one.
func Read(ctx context.Context, r io.Reader, options sheet.Options, report func(*sheet.BadRow)) (Sends, error) {
	table, err := sheet.Open(ctx, r, shape, options)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	sends := Sends{}
	rows, badRows := 0, 0
	for row, err := range table.Rows() {
		rows++
		if bad, ok := errors.AsType[*sheet.BadRow](err); ok {
			badRows++
			report(bad)
			continue
		} else if err != nil {
			return nil, err
		}
		id := strings.Clone(row.Values[0].Text) // or it would keep its whole line in memory
		sends[id] = append(sends[id], row.Values[1].Time)
	}
	if badRows > 0 {
		return nil, fmt.Errorf("%d of %d rows cannot be read, so nothing was compared", badRows, rows)
	}
	return sends, nil
}
