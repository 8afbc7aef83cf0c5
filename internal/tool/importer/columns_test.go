package importer_test

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/wire"
)

func theRealColumnsAreTaken(s site) {
	for due := range strings.SplitSeq("合同到期日,合同到期日期,合同结束日期,有效期,终止日期,续费日期,到期日期（必填）,Due date (local),Valid until", ",") {
		columns := s.check(s.reminders("证件名称,日期,"+due+",承办人,邮箱\n执照,2020-01-01,2099-03-01,lin,x@example.com\n", false),
			importer.Summary{Created: 1})
		s.same(columns.Read, map[string]string{"title": "证件名称", "due_at": due, "to": "承办人"})
	}
	for _, pair := range []string{"Due date,Time", "Date,Time", "日期,时间", "到期日期,到期时间", "到期日,时刻", "执行日期,执行时间"} {
		columns := s.check(s.tasks("日期：,2026/12/25\nid,"+pair+"\nday,2099-03-01,\nx,2099-03-01,09:00\n"), importer.Summary{Created: 2})
		s.same(columns.Read["at"], strings.Replace(pair, ",", " + ", 1))
		s.same(string(must(wire.Marshal(columns.Source))), `{"header_line":2}`)
	}
	s.store(s.tasks("id,Due date,Time,n\nx,2099-03-01,09:00,1\n"), importer.Summary{Created: 1})
	task := s.storedTasks()[0]
	s.same(task.DueAt.String()+" "+string(task.Payload), `2099-03-01T01:00:00.000Z {"n":"1"}`)
}
