package email_test

import (
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-smtp"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// The sorts of reply.
const (
	senderLimit    = "sender's limit"
	recipientLimit = "recipient's limit"
	setUp          = "set-up"
	final          = "final"
	unlisted       = "unlisted"
	outage         = "outage"
)

func sortOf(o target.Outcome) string {
	switch {
	case o.Kind == wire.OutcomeThrottled && o.RetryAfter > 0 && !o.TaskOnly:
		return senderLimit
	case o.Unlisted:
		return unlisted
	case o.Kind == wire.OutcomeFailed && o.TaskOnly && o.RetryAfter > 0:
		return recipientLimit
	case o.Kind == wire.OutcomeRefused && o.TaskOnly:
		return final
	case o.Kind == wire.OutcomeRefused:
		return setUp
	case o.Kind == wire.OutcomeFailed && !o.TaskOnly:
		return outage
	}
	return string(o.Kind)
}

// answer writes a reply byte for byte, and hangs up.
func answer(conn *smtp.Conn, reply string) error {
	must(io.WriteString(conn.Conn(), reply+"\r\n"))
	return conn.Conn().Close()
}

func answeredAt(t *testing.T, step, reply string) target.Outcome {
	o := &office{at: func(reached string, conn *smtp.Conn) error {
		if reached != step {
			return nil
		}
		return answer(conn, reply)
	}}
	return open(t, o.open(t, email.None)).Send(t.Context(), target.Delivery{ID: "dlv_1", Payload: must(wire.Marshal(note))})
}

func TestASendersLimitDelaysMailAtEveryStage(t *testing.T) {
	for _, reply := range []string{
		// Gmail
		"550-5.4.5 Daily user sending limit exceeded. For more information on Gmail\r\n550 5.4.5 sending limits go to " +
			"https://support.google.com/a/answer/166852",
		"550-5.7.1 Daily SMTP relay\r\n550 5.7.1 limit exceeded for customer.",
		"450 4.2.1 Peak SMTP relay limit exceeded for customer.",
		"454 4.7.0 Too many login attempts, please try again later.",
		// Microsoft 365
		"554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException.MapiExceptionSubmissionQuotaExceeded",
		"554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException.MapiExceptionShutoffQuotaExceeded",
		"550 5.1.90 Your message can't be sent because you've reached your daily limit for message recipients",
		"550 5.2.255 Sender throttled due to continuous invalid recipients errors.",
		"432 4.3.2 Concurrent connections limit exceeded.",
		// Amazon SES
		"454 Throttling failure: Daily message quota exceeded", "454 Throttling failure: Maximum sending rate exceeded",
		// Tencent
		"550 Sender frequency limited", "550 Connection frequency limited",
		"550 Domain frequency limited. http://service.mail.qq.com/cgi-bin/help",
		// NetEase and Coremail
		"550 RP:TRC 163 smtp5", "554 5.5.0 MI:STC", "451 MI:SFQ", "550 RP:QRC", "421 HL:IFC",
		"554 IP is rejected, smtp auth error limit exceed",
		"554 You have exceed daily message limit,for single send email",
		// Aliyun
		"554 Reject by behaviour spam ANTISPAM_BAT[01201311R196, c01a1]: too frequently sending", "550 sending quota exceeded",
		// Relays
		"550 Domain example.com has exceeded the max emails per hour (100/100 (100%)) allowed. Message discarded.",
		"554 5.7.1 <DATA>: Data command rejected: limit of 400 rcpts per 24 hours for client duly@example.com reached",
		"450 4.7.1 Error: too many messages from 192.0.2.1", "450 4.7.1 Error: too much mail from 192.0.2.1",
		"554 5.7.1 <ann@example.org>: Recipient address rejected: Rate limit reached, retry later",
		// In Chinese
		"550 域名当日发信量到达上限", "550 发件人发送频率超过限制", must(simplifiedchinese.GBK.NewEncoder().String("550 发信过于频繁，请稍后再试")),
	} {
		for _, step := range []string{"EHLO", "AUTH", "MAIL", "RCPT", "dot"} {
			if got := answeredAt(t, step, reply); sortOf(got) != senderLimit || !strings.Contains(got.Detail.String(), reply[:3]) {
				t.Errorf("%s at %s: %+v", reply, step, got)
			}
		}
	}
}

func TestOtherRepliesAreToldFromASendersLimit(t *testing.T) {
	for _, c := range []struct{ step, reply, sort, remedy string }{
		{
			"RCPT", "550 5.2.1 The user you are trying to contact is receiving mail at a rate that prevents additional messages",
			recipientLimit, "too much mail",
		},
		{"RCPT", "550 5.2.121 Recipient's per hour message receive limit from specific sender exceeded", recipientLimit, "too much mail"},
		{"RCPT", "550 Mailbox unavailable or access denied", recipientLimit, "too much mail"},
		{"dot", "550 5.7.1 Too many messages for this recipient. Please retry later", recipientLimit, "too much mail"},
		{"RCPT", "550 收件人收信频率超过限制", recipientLimit, "too much mail"},
		{"RCPT", "552 5.2.2 The email account that you tried to reach is over quota", recipientLimit, "is full"},
		{"dot", "550 Quota exceeded", recipientLimit, "is full"},
		{"RCPT", "550 对方邮箱已满", recipientLimit, "is full"},
		{"RCPT", "450 4.2.0 <ann@example.org>: Recipient address rejected: Greylisted", recipientLimit, "again later"},

		{"MAIL", "550 5.7.30 Basic authentication is not supported for Client Submission.", setUp, "give oauth"},
		{"AUTH", "535 5.7.139 Authentication unsuccessful, basic authentication is disabled.", setUp, "give oauth"},
		{
			"AUTH", "535 5.7.139 Authentication unsuccessful, SmtpClientAuthentication is disabled for the Tenant.", setUp,
			"Authenticated SMTP",
		},
		{"AUTH", "534 5.7.9 Application-specific password required.", setUp, "app password"},
		{"AUTH", vagueLogin, setUp, "authorisation code"},
		{"dot", "554 5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException.MapiExceptionSendAsDenied", setUp, "check from"},
		{"dot", "554 Message rejected: Email address is not verified.", setUp, "verify"},
		{"RCPT", "554 5.7.1 <ann@example.org>: Relay access denied", setUp, "does not relay"},
		{"RCPT", "550 relay not permitted", setUp, "does not relay"},

		{"RCPT", "550 5.1.1 <rate-limit@example.org>: Recipient address rejected: User unknown", final, "no such recipient"},
		{"RCPT", "553 5.1.2 The domain throttle.example was not found", final, "no such recipient"},
		{"RCPT", "550 Mailbox not found", final, "no such recipient"},
		{"RCPT", "550 用户不存在", final, "no such recipient"},
		{"dot", "552 Requested mail action aborted: exceeded mailsize limit", final, "too large"},

		{"dot", "554 DT:SPM 163 smtp5", unlisted, "554 DT:SPM"},
		{"RCPT", "450 4.1.1 User unknown", unlisted, "450 4.1.1"},
		{"dot", "451 4.3.0 Error: queue file write error", outage, "queue file"},
	} {
		if got := answeredAt(t, c.step, c.reply); sortOf(got) != c.sort || !strings.Contains(got.Detail.String(), c.remedy) {
			t.Errorf("%s at %s is %s: %+v", c.reply, c.step, sortOf(got), got)
		}
	}
}

const vagueLogin = "535 Login fail. Account is abnormal, service is not open, password is incorrect, login frequency limited, " +
	"or system is busy."

func TestQQsVagueRefusalOfAPasswordThatHasWorkedIsALimit(t *testing.T) {
	var limited atomic.Bool
	o := &office{at: func(step string, conn *smtp.Conn) error {
		if step == "AUTH" && limited.Swap(true) {
			return answer(conn, vagueLogin)
		}
		return nil
	}}
	sender := open(t, o.open(t, email.None))
	for range 10 { // one session's worth
		send(t.Context(), t, sender, note, wire.OutcomeAccepted)
	}
	send(t.Context(), t, sender, note, wire.OutcomeThrottled)
}

func TestALimitInPlaceOfTheGreetingDelaysMail(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		conn := must(listener.Accept())
		defer conn.Close()
		must(io.WriteString(conn, "554 5.7.3 HL:ITC\r\n"))
	}()
	settings := &email.Settings{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: email.None, From: "duly@example.com"}
	send(t.Context(), t, open(t, settings), note, wire.OutcomeThrottled)
}
