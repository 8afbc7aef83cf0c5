package cli

import (
	"os"
	"strings"
	"testing"
)

func TestAnExportIsWholeOrAbsent(t *testing.T) {
	newMockServer(t, map[string]string{
		"GET /v1/tasks?limit=1000":          `{"items": [{"id": "007", "due_at": "2027-03-01T01:00:00.000Z"}], "next": "c"}`,
		"GET /v1/tasks?cursor=c&limit=1000": `{"items": [{"id": "=b"}]}`,
		"GET /v1/tasks?limit=1000&target=fails": `{"items": [{"id": "a", "reason": "` + strings.Repeat("x",
			100_000) + `"}], "next": "c"}`,
		"GET /v1/tasks?cursor=c&limit=1000&target=fails": `422 {"detail": "gone away"}`,
	})
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		line   string
		status int
		prints string
	}{
		{"task export out.CSV --zone asia/shanghai", 0, "Exported 2 tasks to out.CSV."},
		{"task export out.CSV --target fails", 1, "gone away"},
		{"task export out.xlsx --target fails", 1, `the reason of "a" has more; export it as CSV`},
		{"task export out.xls", 2, "--format"},
		{"task export . --format csv", 1, "not a plain file"},
		{"task export missing/out.csv", 1, "a folder that exists"},
		{"task export", 0, "\r\n'=b,"},
		{"task export - --json", 0, `{"id":"=b",`},
		{"scan runs late --export out.csv --limit 5", 2, "limit"},
	} {
		if got := invoke(step.line, ""); got.status != step.status || !strings.Contains(got.stdout+got.stderr, step.prints) {
			t.Errorf("%s: %+v", step.line, got)
		}
	}
	files, _ := os.ReadDir(".")
	if text, err := os.ReadFile("out.CSV"); len(files) != 1 || !strings.Contains(string(text), "'007,,,,2027-03-01T09:00:00.000+08:00,") {
		t.Errorf("left %v, with %q, %v", files, text, err)
	}
}
