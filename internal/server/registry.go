package server

import (
	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/schedule"
	"github.com/duly-scheduler/duly/internal/secret"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/target/aliyunsms"
	"github.com/duly-scheduler/duly/internal/target/command"
	"github.com/duly-scheduler/duly/internal/target/email"
	"github.com/duly-scheduler/duly/internal/target/http"
	"github.com/duly-scheduler/duly/internal/target/kafka"
	"github.com/duly-scheduler/duly/internal/target/rabbitmq"
	"github.com/duly-scheduler/duly/internal/target/redis"
	"github.com/duly-scheduler/duly/internal/target/twilio"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

func targetKind(config Config) target.Kind {
	kind := target.Kind{
		Vault: secret.Vault{Dir: config.SecretsDir},
		Types: map[string]func() target.Settings{
			"aliyun-sms": aliyunsms.New,
			"command":    command.New,
			"email":      email.New,
			"http":       http.New,
			"kafka":      kafka.New,
			"rabbitmq":   rabbitmq.New,
			"redis":      redis.New,
			"twilio":     twilio.New,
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
