package aliyunsms

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
)

var (
	badSignName  = channel.BadSetup("the signature name is barred, or not ready for use; see its state in the console, and check sign_name")
	badAccount   = channel.BadSetup("the account is unknown, frozen or in trouble; check access_key_id, and ask Aliyun's support")
	notTurnedOn  = channel.BadSetup("the account has not turned the SMS service on; do so in the console")
	badVariables = channel.BadMessage(
		"a value does not suit its variable's type; compare params with the types that the template was approved with")
)

var codes = channel.Codes[string]{
	"OK":                 channel.Success(),
	"isp.SYSTEM_ERROR":   channel.Transient("the service had a passing fault"),
	"isp.GATEWAY_ERROR":  channel.Transient("the service's gateway had a passing fault"),
	"ServiceUnavailable": channel.Transient("the service is unavailable"),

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

	"isv.SIGN_STATE_ILLEGAL": badSignName,
	"isv.SMS_SIGN_ILLEGAL":   badSignName,
	"isv.SMS_SIGNATURE_SCENE_ILLEGAL": channel.BadSetup(
		"the signature name is not approved for this type of template; check sign_name and template_code"),
	"isv.SMS_TEST_SIGN_TEMPLATE_LIMIT": channel.BadSetup(
		"a test signature goes only with a test template; check sign_name and template_code"),
	"isv.PRODUCT_UN_SUBSCRIPT":    notTurnedOn,
	"isv.PRODUCT_UNSUBSCRIBE":     notTurnedOn,
	"isv.ACCOUNT_ABNORMAL":        badAccount,
	"isv.ACCOUNT_NOT_EXISTS":      badAccount,
	"isv.SECURITY_FROZEN_ACCOUNT": badAccount,

	"isv.TEMPLATE_PARAMS_ILLEGAL":          badVariables,
	"isv.SMS_TEST_TEMPLATE_PARAMS_ILLEGAL": badVariables,
	"isv.DOMESTIC_NUMBER_NOT_SUPPORTED": channel.BadMessage(
		"the template is for numbers outside the mainland; use a target with a mainland template"),
	"isv.SMS_TEST_NUMBER_LIMIT": channel.BadMessage(
		"a test template goes only to the numbers that are bound to it; bind this one in the console"),
	"isv.INVALID_PARAMETERS":  channel.BadMessage("a parameter has the wrong form; check the contact's phone, and params"),
	"isv.UNSUPPORTED_CONTENT": channel.BadMessage("the text has a character that cannot be sent, such as an emoji; reword it"),
	"isv.CUSTOMER_REFUSED":    channel.BadMessage("the recipient has opted out; use another channel"),

	"isv.MOBILE_NUMBER_ILLEGAL":       channel.BadMessage("the number is not valid; correct the contact's phone"),
	"isv.TEMPLATE_MISSING_PARAMETERS": channel.BadMessage("a variable of the template has no value; check params"),
	"isv.INVALID_JSON_PARAM":          channel.BadMessage("the variables were not understood; check params"),
	"isv.PARAM_LENGTH_LIMIT":          channel.BadMessage("a variable is too long; lower max_param_length, or leave the link out"),
	"isv.PARAM_NOT_SUPPORT_URL": channel.BadMessage(
		"a variable holds a URL; put its fixed part in the template, and pass payload.link_token"),
	"isv.SMS_CONTENT_ILLEGAL":     channel.BadMessage("the text is not allowed; reword it"),
	"isv.BLACK_KEY_CONTROL_LIMIT": channel.BadMessage("the number or a word is blocked; use another channel"),
}
