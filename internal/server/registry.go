package server

import (
	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/schedule"
	"github.com/duly-scheduler/duly/internal/secret"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/target/aliyunsms"
	"github.com/duly-scheduler/duly/internal/target/command"
	"github.com/duly-scheduler/duly/internal/target/dingtalk"
	"github.com/duly-scheduler/duly/internal/target/email"
	"github.com/duly-scheduler/duly/internal/target/feishu"
	"github.com/duly-scheduler/duly/internal/target/http"
	"github.com/duly-scheduler/duly/internal/target/kafka"
	"github.com/duly-scheduler/duly/internal/target/rabbitmq"
	"github.com/duly-scheduler/duly/internal/target/redis"
	"github.com/duly-scheduler/duly/internal/target/slack"
	"github.com/duly-scheduler/duly/internal/target/twilio"
	"github.com/duly-scheduler/duly/internal/target/wecom"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

func targetKind(config Config) target.Kind {
	kind := target.Kind{
		Vault: secret.Vault{Dir: config.SecretsDir},
		Types: map[string]func() target.Settings{
			"aliyun-sms": aliyunsms.New,
			"command":    command.New,
			"dingtalk":   dingtalk.New,
			"email":      email.New,
			"feishu":     feishu.NewBot,
			"feishu-app": feishu.NewApp,
			"http":       http.New,
			"kafka":      kafka.New,
			"rabbitmq":   rabbitmq.New,
			"redis":      redis.New,
			"slack":      slack.New,
			"twilio":     twilio.New,
			"wecom":      wecom.NewRobot,
			"wecom-app":  wecom.NewApp,
		},
	}
	if !config.AllowCommands {
		kind.Off = map[string]error{"command": command.ErrOff}
	}
	return kind
}

func kinds(config Config) map[wire.Kind]catalog.Kind {
	return map[wire.Kind]catalog.Kind{
		wire.KindTarget:   task.TargetKind{Kind: targetKind(config)},
		wire.KindSchedule: schedule.Kind{},
		wire.KindCalendar: schedule.CalendarKind{},
	}
}

// Schema returns the JSON Schema of a kind of definition.
func Schema(kind wire.Kind) ([]byte, error) { return catalog.JSONSchema(kind, kinds(Config{})[kind]) }
