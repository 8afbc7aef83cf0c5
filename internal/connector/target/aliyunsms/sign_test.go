package aliyunsms

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestSignatureVectors(t *testing.T) {
	for want, c := range map[string]call{
		"06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0": {
			host: "ecs.cn-shanghai.aliyuncs.com", action: "RunInstances", version: "2014-05-26",
			query: url.Values{"ImageId": {"win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd"}, "RegionId": {"cn-shanghai"}},
		},
		"3208f61e57ed949a4c9e5b08f794317abeef9424c6200149be23a67cf2763ed3": {
			host: "dysmsapi.aliyuncs.com", action: "SendSms", version: "2017-05-25",
			query: url.Values{
				"PhoneNumbers": {"13800000000"}, "SignName": {"测试"}, "TemplateCode": {"SMS_1"}, "TemplateParam": {`{"t":"a b*~+"}`},
			},
		},
	} {
		c.at, c.nonce = time.Date(2023, 10, 26, 18, 22, 32, 0, china), "3156853299f313e23d1673dc12e1703d"
		want = "ACS3-HMAC-SHA256 Credential=YourAccessKeyId," +
			"SignedHeaders=host;x-acs-action;x-acs-content-sha256;x-acs-date;x-acs-signature-nonce;x-acs-version,Signature=" + want
		if got := fmt.Sprint(accessKey{"YourAccessKeyId", "YourAccessKeySecret"}.sign(c)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
