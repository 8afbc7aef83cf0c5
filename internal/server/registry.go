package server

import (
	"context"

	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/reminder"
	"github.com/duly-scheduler/duly/internal/schedule"
	"github.com/duly-scheduler/duly/internal/secret"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/target/aliyunsms"
	"github.com/duly-scheduler/duly/internal/target/command"
	"github.com/duly-scheduler/duly/internal/target/dingtalk"
	"github.com/duly-scheduler/duly/internal/target/email"
	"github.com/duly-scheduler/duly/internal/target/feishu"
	"github.com/duly-scheduler/duly/internal/target/http"
	"github.com/duly-scheduler/duly/internal/target/inbox"
	"github.com/duly-scheduler/duly/internal/target/kafka"
	"github.com/duly-scheduler/duly/internal/target/rabbitmq"
	"github.com/duly-scheduler/duly/internal/target/redis"
	"github.com/duly-scheduler/duly/internal/target/slack"
	"github.com/duly-scheduler/duly/internal/target/twilio"
	"github.com/duly-scheduler/duly/internal/target/wecom"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/internal/workdays"
	"github.com/duly-scheduler/duly/wire"
)

// targetKind takes nils where nothing will be sent.
func targetKind(config Config, db *store.DB, box *inbox.Box) target.Kind {
	kind := target.Kind{
		Vault: secret.Vault{Dir: config.SecretsDir},
		Contacts: func(ctx context.Context, namespace, name string) (*wire.Contact, error) {
			return reminder.FindContact(ctx, db, namespace, name)
		},
		Types: map[string]func() target.Settings{
			"aliyun-sms": aliyunsms.New,
			"command":    command.New,
			"dingtalk":   dingtalk.New,
			"email":      email.New,
			"feishu":     feishu.NewBot,
			"feishu-app": feishu.NewApp,
			"http":       http.New,
			"inbox":      box.New,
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

func kinds(targets target.Kind) map[wire.Kind]catalog.Kind {
	return map[wire.Kind]catalog.Kind{
		wire.KindTarget:   task.TargetKind{Kind: targets},
		wire.KindSchedule: schedule.Kind{},
		wire.KindCalendar: workdays.Kind{},
		wire.KindPolicy:   reminder.PolicyKind{Targets: targets},
		wire.KindContact:  reminder.ContactKind{},
	}
}

// Schema returns the JSON Schema of a kind of definition.
func Schema(kind wire.Kind) ([]byte, error) {
	return catalog.JSONSchema(kind, kinds(targetKind(Config{}, nil, nil))[kind])
}
