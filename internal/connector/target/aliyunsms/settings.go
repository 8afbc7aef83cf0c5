// Package aliyunsms sends messages to people as text messages from an approved template of Alibaba Cloud.
package aliyunsms

import (
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// Settings are those of a target of the type aliyun-sms.
type Settings struct {
	AccessKeyID     string            `json:"access_key_id"`
	AccessKeySecret secret.Value      `json:"access_key_secret"`
	SignName        string            `json:"sign_name" doc:"The approved signature name, without brackets."`
	TemplateCode    string            `json:"template_code" doc:"The approved template, such as SMS_123456789."`
	Params          map[string]string `json:"params,omitempty" template:"true" doc:"A template over the message for each variable, such as {{ payload.about }}."`
	MaxParamLength  int               `json:"max_param_length,omitzero" minimum:"2" doc:"The most characters that a variable takes. A longer body goes in several messages; a longer name is shortened, but no link is cut. The default is 35."`
	BaseURL         secret.URL        `json:"base_url,omitzero" doc:"The default is https://dysmsapi.aliyuncs.com."`
	outbound.Network
}

// New returns empty settings.
func New() target.Settings { return new(Settings) }

// Idempotent is false: OutId is only a label.
func (*Settings) Idempotent() bool { return false }

// Vendor implements target.Channel.
func (s *Settings) Vendor() target.Vendor {
	usable := func(to string) bool {
		_, failure := dialled(to)
		return failure == nil
	}
	params, _ := newParams(s.Params, s.MaxParamLength) // Open reports what is wrong with them
	return target.Vendor{
		Rate: timeparse.Rate{Count: 5000, Per: time.Second}, Concurrency: 32, Timeout: 15 * time.Second, Receipts: true,
		Needs: &target.Address{Kinds: []string{addressKind}, Usable: usable}, Splitter: channel.Splitter(params.fit),
	}
}

// CheckUnused implements target.UnusedChecker.
func (s *Settings) CheckUnused() error {
	if s.MaxParamLength != 0 && len(s.Params) == 0 {
		return problem.Field("max_param_length", "goes only with params; give the template's variables there, or remove it")
	}
	return nil
}

// Open implements target.Settings.
func (s *Settings) Open(known *secret.Scrubber) (target.Sender, error) {
	endpoint, urlErr := outbound.NewService(s.BaseURL, "https://dysmsapi.aliyuncs.com", s.Network, known)
	params, paramsErr := newParams(s.Params, s.MaxParamLength)
	if err := problem.Join(
		required("access_key_id", s.AccessKeyID, "is required; give the id of a RAM user's AccessKey"),
		required("access_key_secret", string(s.AccessKeySecret), "is required; give that AccessKey's secret"),
		required("sign_name", s.SignName, "is required; give an approved signature name"),
		required("template_code", s.TemplateCode, "is required; give an approved template's code, such as SMS_123456789"),
		paramsErr, urlErr,
	); err != nil {
		return nil, err
	}
	return &sender{
		endpoint: endpoint, key: accessKey{s.AccessKeyID, string(s.AccessKeySecret)},
		signName: s.SignName, templateCode: s.TemplateCode, params: params,
	}, nil
}

func required(field, value string, fault i18n.Phrase) error {
	if strings.TrimSpace(value) == "" {
		return problem.Field(field, fault)
	}
	return nil
}
