package i18n

import "testing"

func TestFillSaysWhatSayDoes(t *testing.T) {
	const reordered = "the reminder was marked %s by %s"
	for _, l := range []Language{English, Chinese, ""} {
		for range 2 { // The second round finds the forms made.
			if got, want := l.Fill(reordered, "100%s", "\x020\x03"), l.Say(reordered, "100%s", "\x020\x03"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if got, want := l.Fill("span|1 day"), l.Say("span|1 day"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestFillAllocatesOnlyItsResult(t *testing.T) {
	if allocations := testing.AllocsPerRun(100, func() { Chinese.Fill("span|%s days", "3") }); allocations > 1 {
		t.Errorf("it allocates %g times", allocations)
	}
}
