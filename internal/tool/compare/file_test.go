package compare

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

func TestADateAndATimeOfDayAreJoined(t *testing.T) {
	want := time.Date(2027, 3, 1, 9, 30, 0, 0, time.UTC)
	for _, c := range []struct{ headers, cells, read string }{
		{"date,time", "2027-03-01,09:30", "date + time"},
		{"Time,Sent date", "9:30 AM,2027/3/1", "Sent date + Time"},
		{"发送日期,发送时间", "2027年3月1日,9点半", "发送日期 + 发送时间"},
		{"date,time", "2027-03-01,2027-03-01 09:30", "date + time"},
		{"sent,time", "yes,2027-03-01 09:30", "time"},
		{"date,note", "2027-03-01 09:30,x", "date"},
	} {
		file, err := Read(t.Context(), strings.NewReader("id,"+c.headers+"\na,"+c.cells), sheet.Options{Zone: time.UTC},
			func(bad *sheet.BadRow) { t.Error(bad) })
		if err != nil || !slices.EqualFunc(file.Sends["a"], []time.Time{want}, time.Time.Equal) || file.Columns.Read["time"] != c.read {
			t.Errorf("%s: %+v, %v", c.headers, file, err)
		}
	}
}

func TestSheetsThatAreNotReadAreNamed(t *testing.T) {
	book := excelize.NewFile()
	var saved bytes.Buffer
	_, err := book.NewSheet("April")
	if err := errors.Join(err, book.SetSheetRow("Sheet1", "A1", &[]any{"a", 1803862800}), book.SetCellValue("April", "A1", "b"),
		book.Write(&saved)); err != nil {
		t.Fatal(err)
	}
	file, err := Read(t.Context(), &saved, sheet.Options{}, func(bad *sheet.BadRow) { t.Error(bad) })
	if err != nil || file.Columns.Sheet != "Sheet1" || !slices.Equal(file.Columns.UnreadSheets, []string{"April"}) {
		t.Errorf("%+v, %v", file, err)
	}
}
