package email

import (
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// rule knows a kind of reply by its words, since providers give passing limits and final refusals under the same codes.
type rule struct {
	words   *regexp.Regexp
	outcome target.Outcome
	// ofMessage keeps the rule to the replies that come once a recipient has been named.
	ofMessage bool
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

// recipientLimit is a failure of one message, which is tried again after a wait that such a limit needs to pass.
func recipientLimit(wait time.Duration, detail i18n.Phrase) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say(detail), RetryAfter: wait, TaskOnly: true}
}

var (
	// quoted are the parts of a reply that are not the server's own words.
	quoted = regexp.MustCompile(`[\w.%+'=-]+@[\w.-]+|https?://[!-~]+`)
	// vagueLogin is how QQ answers a wrong password and too many logins alike.
	//
	// English only: this is matched in a server's reply.
	vagueLogin = anyOf(`password is incorrect.*login frequency limited`)

	tooFast = channel.Throttled(2*time.Minute, "the provider's limit on this sender is reached, so mail waits; lower rate")
)

// rules are tried in order on a reply's text, which begins with its enhanced status code if it has one.
// The narrow ones come first: a limit on the sender holds up all mail, so no reply about one message may pass for it.
//
// English only: the patterns are matched in servers' replies.
var rules = []rule{
	{words: anyOf(`^5\.7\.30\b`, `basic authentication is (disabled|not supported)`),
		outcome: channel.BadSetup("the server takes no passwords any more; give oauth in place of password")},
	{words: anyOf(`SmtpClientAuthentication is disabled`),
		outcome: channel.BadSetup("Microsoft 365 has SMTP turned off; have an admin turn Authenticated SMTP on for this mailbox")},
	{words: anyOf(`^5\.7\.139\b`),
		outcome: channel.BadSetup(
			"the organisation's policy forbids this login; see the sign-in log in Entra, and use oauth, not password")},
	{words: anyOf(`application-specific password`),
		outcome: channel.BadSetup("Google does not take the account's own password; give oauth, or an app password")},
	{words: anyOf(vagueLogin.String(), `authorized code`, `授权码`, `user has no permission`),
		outcome: channel.BadSetup(
			"the provider refused the login; turn SMTP on for the mailbox, and give its authorisation code as password")},
	{words: anyOf(`SendAsDenied`, `^5\.7\.60\b`, `^5\.2\.25[23]\b`, `not owned by user`, `must be same as authorization user`,
		`must equal authorized user`, `\bDT:SUM\b`),
		outcome: channel.BadSetup("the account may not send as this sender; check from and username")},
	{words: anyOf(`email address is not verified`),
		outcome: channel.BadSetup(
			"Amazon SES has not verified the sender or, in its sandbox, the recipient; verify the address that it names")},
	{words: anyOf(`^5\.1\.8\b.*outbound sender`, `sending (is )?(paused|suspended)`, `mail sending denied`, `\bMI:SPB\b`),
		outcome: channel.BadSetup("the provider has barred this account from sending; have its admin lift that")},
	{words: anyOf(`relay(ing)? (access )?(denied|not permitted)`, `unable to relay`, `invalid credentials for relay`,
		`authentication (is )?required`, `^5\.7\.57\b`, `\bRP:FRL\b`),
		outcome: channel.BadSetup(
			"the server does not relay for this client; check username and its login, or have the server allow this address")},

	// Microsoft keeps a copy of what is sent, so this full mailbox is the sender's.
	{words: anyOf(`Submission\.Exception:QuotaExceeded`, `^5\.2\.251\b`),
		outcome: channel.Throttled(15*time.Minute, "the sender's own mailbox is full, so mail waits; empty its Sent Items")},

	{ofMessage: true,
		words:   anyOf(`^5\.(3\.4|2\.3)\b`, `(message|mail|file) ?(size|too (large|big|long))`, `size limit`, `(邮件|信件|附件)(大小|过大|太大)`),
		outcome: channel.BadMessage("the message is too large for the server; shorten it")},
	{ofMessage: true, words: anyOf(
		`receiving (e?mail|messages) (too quickly|at a rate)`, `^[45]\.2\.12[12]\b`, `recipient's per.hour`,
		`(for|to) (this|the) (recipient|mailbox)\b.*(later|limit)`,
		`too many (messages|e?mails) (for|to)\b`, `mailbox unavailable or access denied`, `(recipient|rcpt|receiver) frequency limit`,
		`收[件信](人|方)?.{0,8}(频率|频繁|过快)`),
		outcome: recipientLimit(30*time.Minute, "the recipient is getting too much mail, so this message waits")},
	{
		ofMessage: true, words: anyOf(`gr[ae]y-?list`),
		outcome: recipientLimit(5*time.Minute, "the server asks for this message again later"),
	},
	{ofMessage: true, words: anyOf(
		`^5\.1\.([1-3]|6|10)\b`, `^5\.2\.1\b`, `user unknown`, `unknown (user|recipient)`, `no such (user|recipient|mailbox)`,
		`invalid (user|recipient|rcptto)\b`,
		`(user|mailbox|recipient|account).{0,24}not (found|exist)`, `user suspended`, `unrouteable address`, `(用户|收件人|地址|邮箱|[帐账]号)不存在`),
		outcome: channel.BadMessage("the server knows no such recipient; check the contact's email")},

	{words: anyOf(
		`^5\.4\.5\b`, `^5\.1\.90\b`, `^5\.7\.23[236]\b`, `SubmissionQuotaExceeded`, `^5\.2\.25[45]\b`, `\b(MI:STC|RP:TRC|HL:ITC)\b`,
		`\b(daily|hourly|monthly)\b.{0,40}(limit|quota)`, `(limit|quota|max|exceed).{0,40}\b(per|this|a) (\d+ )?(hour|day)`,
		`\b(send(ing|er)?|outgoing|outbound|relay|messages?)('s)? quota`, `sending limit`,
		`(发信|发送|外发).{0,12}(上限|限额|额度|配额)`, `(发信|发送|外发)(量|数|总量).{0,8}(超|限)`, `(当日|当天|今日|每日).{0,16}(上限|超过|超出|限额)`),
		outcome: channel.Throttled(15*time.Minute,
			"the sender's quota is used up, so mail waits until the provider takes it again; send less, or raise the quota")},

	{ofMessage: true, words: anyOf(
		`^[45]\.2\.2\b`, `(mail|in)box (is )?full`, `over ?quota`, `quota exceeded`, `out of storage`, `exceeded storage allocation`,
		`(邮箱|容量|空间).{0,4}(已满|不足)`),
		outcome: recipientLimit(time.Hour, "the recipient's mailbox is full, so this message waits")},

	{words: anyOf(`concurrent connections? limit`, `thread limit exceeded`, `maximum sending rate`,
		`too many (concurrent )?(smtp )?connect`, `\b(HL:ICC|MI:DMC)\b`),
		outcome: channel.Throttled(5*time.Second,
			"the server gets too much at once from this sender, so mail waits; lower concurrency or rate")},
	{words: anyOf(
		`frequency (is )?(limit|exceed)`, `too frequent`, `currently unexpected sending`, `rate.?limit`,
		`rate (for this client )?has exceeded`, `relay limit`, `throttl`,
		`too (many|much) (messages|e?mails?|recipients?|login|sign-in|fail auth)`, `auth error limit`, `sending too (fast|quickly)`,
		`^[45]\.7\.28\b`, `unusual rate`,
		`\b(MI:SFQ|RP:(QRC|DRC)|HL:(IFC|IHU))\b`, `频率.{0,8}(过快|过高|超|限)`, `(过于|太)频繁`),
		outcome: tooFast},
}

// known looks a reply up. A 4xx is never final, whatever its words.
func known(code int, text string, reached stage) (_ target.Outcome, found bool) {
	text = quoted.ReplaceAllString(text, "")
	for _, r := range rules {
		applies := (!r.ofMessage || reached != opening) && (code/100 == 5 || r.outcome.Kind != wire.OutcomeRefused)
		if applies && r.words.MatchString(text) {
			return r.outcome, true
		}
	}
	return target.Outcome{}, false
}
