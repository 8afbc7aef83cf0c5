package aliyunsms

import (
	"time"

	"github.com/duly-scheduler/duly/internal/channel"
)

var codes = channel.Codes[string]{
	"OK":                 channel.Success(),
	"isp.SYSTEM_ERROR":   channel.Busy("the service had a passing fault"),
	"ServiceUnavailable": channel.Busy("the service is unavailable"),

	"Throttling":              channel.Throttled(time.Second, "too many calls; lower the target's rate"),
	"Throttling.User":         channel.Throttled(time.Second, "too many calls; lower the target's rate"),
	"Throttling.Api":          channel.Throttled(time.Second, "too many calls; lower the target's rate"),
	"isv.DAY_LIMIT_CONTROL":   channel.Throttled(10*time.Minute, "the account's daily cap is reached; raise it in the console"),
	"isv.MONTH_LIMIT_CONTROL": channel.Throttled(10*time.Minute, "the account's monthly cap is reached; raise it in the console"),
	// This one may last until the next day, so it neither holds up other people nor keeps a fallback waiting.
	"isv.BUSINESS_LIMIT_CONTROL": channel.BadMessage("this number has had its share of messages; send it fewer, as with a digest"),

	"InvalidAccessKeyId.NotFound": channel.BadSetup("the AccessKey is unknown; check access_key_id"),
	"SignatureDoesNotMatch":       channel.BadSetup("the signature was rejected; check access_key_secret and base_url"),
	"InvalidTimeStamp.Expired":    channel.BadSetup("this node's clock is more than 15 minutes out; set it"),
	"isp.RAM_PERMISSION_DENY":     channel.BadSetup("the AccessKey lacks a permission; grant it dysms:SendSms and dysms:QuerySendDetails"),
	"isv.OUT_OF_SERVICE":          channel.BadSetup("the account is suspended; top it up"),
	"isv.AMOUNT_NOT_ENOUGH":       channel.BadSetup("the account's balance is too low; top it up"),
	"isv.SMS_SIGNATURE_ILLEGAL":   channel.BadSetup("the signature name is not approved; check sign_name"),
	"isv.SMS_TEMPLATE_ILLEGAL":    channel.BadSetup("the template is not approved; check template_code"),
	"isv.DENY_IP_RANGE":           channel.BadSetup("this node's address may not call the service; send from the mainland"),

	"isv.MOBILE_NUMBER_ILLEGAL":       channel.BadMessage("the number is not valid; correct the contact's phone"),
	"isv.TEMPLATE_MISSING_PARAMETERS": channel.BadMessage("a variable of the template has no value; check params"),
	"isv.INVALID_JSON_PARAM":          channel.BadMessage("the variables were not understood; check params"),
	"isv.PARAM_LENGTH_LIMIT":          channel.BadMessage("a variable is too long; lower max_param_length, or leave the link out"),
	"isv.PARAM_NOT_SUPPORT_URL":       channel.BadMessage("a variable holds a URL; put its fixed part in the template, and pass payload.link_token"),
	"isv.SMS_CONTENT_ILLEGAL":         channel.BadMessage("the text is not allowed; reword it"),
	"isv.BLACK_KEY_CONTROL_LIMIT":     channel.BadMessage("the number or a word is blocked; use another channel"),
}
