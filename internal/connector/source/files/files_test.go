package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

func folderWith(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		write(t, dir, name, "text")
	}
	return dir
}

func readerOf(t *testing.T, settings Settings, query source.Query) *reader {
	t.Helper()
	opened, err := settings.Open(source.Host{Folders: []string{settings.Path}})
	must(t, err)
	r, err := opened.Reader(query)
	must(t, err)
	return r.(*reader)
}

func label(item source.Item) string {
	if item.Err != nil {
		return item.Key + "!"
	}
	return item.Key + map[source.Presence]string{source.Deleted: ":deleted", source.Hidden: ":hidden"}[item.Presence]
}

// list gives a pass's labels, with a bar between pages.
func list(t *testing.T, r *reader, ask source.Pass) (labels []string, since string) {
	t.Helper()
	for cursor := ""; len(labels) < 100; labels = append(labels, "|") {
		page, err := r.Page(t.Context(), ask, cursor)
		must(t, err)
		for _, item := range page.Items {
			labels = append(labels, label(item))
		}
		if cursor = page.Next; cursor == "" {
			return labels, page.Since
		}
	}
	return labels, ""
}

func wantListed(t *testing.T, r *reader, since, want string) (next string) {
	t.Helper()
	labels, next := list(t, r, source.Pass{Since: since})
	if got := strings.Join(labels, " "); got != want {
		t.Errorf("listed %q with %v; want %q", got, r.patterns, want)
	}
	return next
}

func wantFound(t *testing.T, r *reader, labels ...string) {
	t.Helper()
	for _, want := range labels {
		key, _, _ := strings.Cut(strings.TrimSuffix(want, "!"), ":")
		if item, err := r.Find(t.Context(), source.Pass{}, key); label(item) != want || err != nil {
			t.Errorf("found %s, %v; want %s", label(item), err, want)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("the error is %v; want one with %q", err, part)
	}
}

func TestPagesAreInOrderOfPath(t *testing.T) {
	dir := folderWith(t, "a/b/c", "a/z", "a.md", "a-b/x", "a0", "b %")
	wantListed(t, readerOf(t, Settings{Path: dir}, source.Query{PageSize: 1}), "", "a-b/x | a.md | a/b/c | a/z | a0 | b %")
	wantListed(t, readerOf(t, Settings{Path: dir}, source.Query{PageSize: 3}), "", "a-b/x a.md a/b/c | a/z a0 b %")
}

func TestAPageIsBoundedInBytes(t *testing.T) {
	dir := t.TempDir()
	for i := range 5 {
		write(t, dir, fmt.Sprint(i), strings.Repeat("x", maxFileBytes))
	}
	write(t, dir, "large", strings.Repeat("x", maxFileBytes+1))
	wantListed(t, readerOf(t, Settings{Path: dir}, source.Query{}), "", "0 1 2 3 | 4 large!")
}

func TestPatterns(t *testing.T) {
	dir := folderWith(t, ".git/a.md", ".github/.old/a.md", ".github/a.md", "a.md", "b.txt", "docs/a.md", "docs/deep/a.md")
	for patterns, want := range map[string]string{
		"":                    "a.md b.txt docs/a.md docs/deep/a.md",
		"*.md ./*.txt":        "a.md b.txt",
		"*/*.md":              "docs/a.md",
		"docs/deep/*":         "docs/deep/a.md",
		".github/** **/*.txt": ".github/a.md b.txt",
		"{.github,docs}/*.md": ".github/a.md docs/a.md",
		"**/.*/**":            ".git/a.md .github/.old/a.md .github/a.md",
	} {
		wantListed(t, readerOf(t, Settings{Path: dir}, source.Query{Files: strings.Fields(patterns)}), "", want)
	}
	wantFound(t, readerOf(t, Settings{Path: dir}, source.Query{Files: []string{"**/*.md"}}),
		"docs/a.md", "b.txt:deleted", ".git/a.md:deleted", "c.md:deleted", "a.md/a.md:deleted", "../a.md:deleted")
	for _, pattern := range []string{"[a", "/docs/*", "../*", "docs/", "!a.md"} {
		_, err := new(folder).Reader(source.Query{Files: []string{pattern}})
		wantError(t, err, "files: ")
	}
}

func TestNothingOutsideIsRead(t *testing.T) {
	top := folderWith(t, "allowed/kb/a", "allowed/kb/sub/b", "allowed/beside", "allowed-not/c")
	allowed := filepath.Join(top, "allowed")
	for link, to := range map[string]string{
		"kb/in": "a", "kb/out": "../beside", "kb/loop": ".", "kb/dangling": "none", "door": "../allowed-not",
	} {
		must(t, os.Symlink(to, filepath.Join(allowed, link)))
	}
	r := readerOf(t, Settings{Path: filepath.Join(allowed, "kb")}, source.Query{})
	wantListed(t, r, "", "a in out! sub/b")
	wantFound(t, r, "in", "out!", "loop/a:deleted", "sub:deleted")

	host := source.Host{Folders: []string{allowed}}
	for _, path := range []string{top, allowed + "-not", allowed + "/../allowed-not"} {
		_, err := (&Settings{Path: path}).Open(host)
		wantError(t, err, "--allow-files")
	}
	for _, name := range []string{"door", "missing"} {
		opened, err := (&Settings{Path: filepath.Join(allowed, name)}).Open(host)
		must(t, err)
		r, err := opened.Reader(source.Query{})
		must(t, err)
		_, err = r.Page(t.Context(), source.Pass{}, "")
		wantError(t, err, "cannot be read")
		_, err = r.Find(t.Context(), source.Pass{}, "c")
		wantError(t, err, "cannot be read")
	}
}

// denying refuses to open what is named locked, and to look inside it.
type denying struct{ tree }

func (d denying) Stat(name string) (fs.FileInfo, error) {
	if strings.Contains(name, "locked/") {
		return nil, fs.ErrPermission
	}
	return d.tree.Stat(name)
}

func (d denying) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if strings.Contains(name, "locked") {
		return nil, fs.ErrPermission
	}
	return d.tree.OpenFile(name, flag, perm)
}

func TestForbiddenIsHiddenNotDeleted(t *testing.T) {
	dir := folderWith(t, "a/locked", "locked/b", "z")
	r := readerOf(t, Settings{Path: dir}, source.Query{})
	r.open = func() (tree, error) {
		root, err := os.OpenRoot(dir)
		return denying{root}, err
	}
	wantListed(t, r, "", "a/locked:hidden z")
	wantFound(t, r, "a/locked:hidden", "locked/b:hidden", "a/b:deleted")
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const gbk = "\xd6\xd0\r\na"
	for _, c := range []struct{ data, encoding, fault string }{
		{data: "中\na"},
		{data: "\ufeff中\r\na"},
		{data: "\ufeff中\ra", encoding: "gbk"},
		{data: "中文", encoding: "gbk", fault: "valid UTF-8"},
		{data: "café", encoding: "windows-1252", fault: "valid UTF-8"},
		{data: "\xff\xfe\x2d\x4e\r\x00\n\x00a\x00"},
		{data: "\xfe\xff\x4e\x2d\x00\n\x00a", encoding: "gbk"},
		{data: "\x2d\x4e\n\x00a\x00", encoding: "utf-16le"},
		{data: gbk, encoding: "GBK"},
		{data: gbk, fault: "set the source's encoding"},
		{data: "\xd6", encoding: "gbk", fault: "not valid"},
		{data: "\xff\xfea\x00a", fault: "not valid"},
		{data: "\x89PNG\x00\xff", encoding: "gbk", fault: "binary"},
	} {
		dir := t.TempDir()
		write(t, dir, "d/a.txt", c.data)
		item, err := readerOf(t, Settings{Path: dir, Encoding: c.encoding}, source.Query{}).Find(t.Context(), source.Pass{}, "d/a.txt")
		must(t, err)
		if f := item.Fields; c.fault != "" {
			wantError(t, item.Err, c.fault)
		} else if f["content"] != "中\na" || f["name"] != "a.txt" || f["path"] != "d/a.txt" || f["size"] != len(c.data) {
			t.Errorf("%q gave %v", c.data, item)
		}
	}
}

func TestANameThatIsNotTextDoesNotStopThePaging(t *testing.T) {
	dir := folderWith(t, "a", "中")
	if os.WriteFile(filepath.Join(dir, "\xd6\xd0"), nil, 0o644) != nil {
		t.Skip("the file system has no such names")
	}
	wantListed(t, readerOf(t, Settings{Path: dir}, source.Query{PageSize: 1}), "", "a | ! | 中")
}

func TestChanges(t *testing.T) {
	dir, now := folderWith(t, "a", "b", "c"), time.Now()
	age := func(name string, by time.Duration) {
		must(t, os.Chtimes(filepath.Join(dir, name), now, now.Add(-by)))
	}
	age("a", time.Hour)
	age("b", 2*time.Hour)
	age("c", 3*time.Hour)
	r := readerOf(t, Settings{Path: dir}, source.Query{PageSize: 2, Changes: new(source.ChangesSpec), Lookback: time.Minute})
	since := wantListed(t, r, "", "a b | c")
	age("b", time.Hour+30*time.Second)
	since = wantListed(t, r, since, "a b")
	age("c", -24*time.Hour) // a wrong clock must not hide what changes before tomorrow
	since = wantListed(t, r, since, "a b | c")
	age("a", 0)
	since = wantListed(t, r, since, "a c")
	age("a", time.Hour)
	age("c", time.Hour)
	if next := wantListed(t, r, since, ""); next != since {
		t.Errorf("an empty pass moved %s to %s", since, next)
	}
}

func TestEachFileIsInOneShard(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e/f", "g"}
	r := readerOf(t, Settings{Path: folderWith(t, names...)}, source.Query{})
	first, _ := list(t, r, source.Pass{Shard: 0, Shards: 2})
	second, _ := list(t, r, source.Pass{Shard: 1, Shards: 2})
	if all := slices.Sorted(slices.Values(slices.Concat(first, second))); !slices.Equal(all, names) || first == nil || second == nil {
		t.Error(first, second)
	}
}
