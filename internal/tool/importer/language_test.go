package importer_test

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

func aReportIsInItsReadersLanguage(s site) {
	ctx := i18n.WithReader(s.Context(), i18n.Chinese)
	file := must(importer.Tasks(ctx, s.api, strings.NewReader("id,at\na,2099-03-01\na,2099-03-02\nb,soon\n"), options("orders")))
	defer file.Close()
	var listed []string
	must(file.Check(func(row *sheet.BadRow) { listed = append(listed, i18n.Chinese.Words(row.Text())) }, func(int) {}))
	s.same(listed, []string{
		`第 3 行：id："a" 与第 2 行重复；每行的 ID 应各不相同；如该列不是 ID，请在“指定表头”中填写 id=-`,
		`第 4 行：at："soon" 不是日期或时间；请写成 2027-03-01 09:00`,
	})

	_, err := importer.Tasks(ctx, s.api, strings.NewReader("id,at\na,2099-03-01\n"), options(""))
	s.same(i18n.Chinese.Words(i18n.Of(err)),
		`第 1 行：找不到 "target" 列，现有的列为 "id", "at"；请添加该列，或在“指定表头”中填写 target=表头，或在表单中选择目标`)
}
