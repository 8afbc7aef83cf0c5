package email_test

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func TestAStoredDetailHasItsCodeAndItsChinese(t *testing.T) {
	for _, c := range []struct {
		reply   string
		code    i18n.Code
		chinese string
	}{
		{"550 5.1.1 User unknown", "email.unknown_recipient", "服务器找不到该收件人；请检查联系人的邮箱（550 5.1.1 User unknown）"},
		{"554 5.7.1 Not today", "email.recipient_not_taken", "收件人未被接受：554 5.7.1 Not today"},
	} {
		detail := i18n.FromStored(answeredAt(t, "RCPT", c.reply).Detail.Stored())
		if got := i18n.Chinese.Words(detail); detail.Code() != c.code || got != c.chinese {
			t.Errorf("%s gives %q: %s", c.reply, detail.Code(), got)
		}
	}
}
